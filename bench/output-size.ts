import type { ScratchHive } from '@penstock/testing'
import { isFiles, visibleFiles, type Files } from './ends.ts'
import { runReader } from './python.ts'
import type { Measurement } from './work.ts'

const REWRITE_ORC = `
import pyarrow, pyarrow.orc
files = [pyarrow.orc.ORCFile(path) for path in sys.argv[1:]]
counter = pyarrow.MockOutputStream()
with pyarrow.orc.ORCWriter(counter, compression=files[0].compression) as writer:
    for file in files:
        for stripe in range(file.nstripes):
            writer.write(pyarrow.table(file.read_stripe(stripe)))
print(counter.size())`

/** ORC is also set against the one file that pyarrow makes of the same rows, with the same compression. */
export async function outputSize(target: Files | ScratchHive): Promise<Pick<Measurement, 'megabytes' | 'ofPyarrow'>> {
  const { paths, bytes } = await visibleFiles(target)
  const megabytes = bytes / 2 ** 20
  if (isFiles(target) && target.format !== 'orc') return { megabytes }
  return { megabytes, ofPyarrow: bytes / Number(await runReader(REWRITE_ORC, ...paths)) }
}
