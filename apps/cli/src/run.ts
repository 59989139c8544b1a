import { execute, EXIT, printJson } from './execute.ts'
import type { RunFlags } from './flags.ts'
import { loadJobFile } from './job-file.ts'

export interface RunFileFlags extends RunFlags {
  readonly check?: boolean
}

export async function run(path: string, flags: RunFileFlags): Promise<number> {
  const job = loadJobFile(path, flags)
  if (!flags.check) return execute(job, flags)
  if (flags.json) printJson({ status: 'valid', tables: [] })
  else console.error(`${path} is valid.`)
  return EXIT.done
}
