import { say, viewOf } from '@penstock/core'
import { concatBytes } from '../columnar/byte-buffer.ts'
import { check } from '../columnar/damage.ts'
import { badFile } from '../errors.ts'
import type { InputFile } from '../format.ts'
import { footer, type Footer } from './metadata.ts'
import { decode } from './thrift.ts'

/** Holds most footers, so that one read finds them. */
const TAIL_BYTES = 128 << 10
const MAX_FOOTER_BYTES = 128 << 20
/** The magic word at each end, and the footer's length. */
const FRAME_BYTES = 12

export const DECRYPT = say(
  'Penstock reads no encrypted Parquet. Write a copy without encryption, with a tool that has the keys.',
  'Penstock 不读取加密的 Parquet。请用持有密钥的工具写出一份未加密的副本。',
)

const wordOf = (bytes: Uint8Array): string => String.fromCharCode(...bytes)

async function notWhole(file: InputFile): Promise<Error> {
  if (file.size === 0) return badFile(file, say('it is empty.', '文件为空。'))
  const isParquet = /^PAR[1E]$/.test(wordOf(await file.read(0, Math.min(file.size, 4))))
  return badFile(
    file,
    isParquet
      ? say(
          'it has no Parquet footer, so it is cut short or still being written.',
          '缺少 Parquet 文件尾，文件已被截断或仍在写入。',
        )
      : say('it is not a Parquet file.', '不是 Parquet 文件。'),
  )
}

export async function readFooter(file: InputFile): Promise<Footer> {
  if (file.size < FRAME_BYTES) throw await notWhole(file)
  const tailStart = Math.max(file.size - TAIL_BYTES, 0)
  const tail = await file.read(tailStart, file.size - tailStart)
  const word = wordOf(tail.subarray(-4))
  if (word === 'PARE') throw badFile(file, say('it is encrypted.', '文件已加密。'), DECRYPT)
  if (word !== 'PAR1') throw await notWhole(file)
  const length = viewOf(tail).getUint32(tail.length - 8, true)
  check(length <= Math.min(file.size - FRAME_BYTES, MAX_FOOTER_BYTES))
  const start = file.size - 8 - length
  const before = start < tailStart ? [await file.read(start, tailStart - start)] : []
  // A copy, since the statistics point into it for as long as the reader lives.
  return decode(footer, concatBytes([...before, tail.subarray(Math.max(start - tailStart, 0), -8)]))[0]
}
