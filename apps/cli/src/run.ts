import { execute, EXIT, printJson } from './execute.ts'
import type { RunFlags } from './flags.ts'
import { loadJobFile } from './job-file.ts'
import { usageError } from './usage-error.ts'

export interface RunFileFlags extends RunFlags {
  readonly check?: boolean
}

export async function run(path: string, flags: RunFileFlags): Promise<number> {
  const job = loadJobFile(path, flags)
  const prints = Object.values(job.connections).some(({ connector }) => connector === 'console')
  if (prints && flags.json && !flags.check) throw usageError('This job prints its rows, so it takes no --json.')
  if (!flags.check) return execute(job, { ...flags, startOver: flags.startOver ?? prints })
  if (flags.json) printJson({ status: 'valid', tables: [] })
  else console.error(`${path} is valid.`)
  return EXIT.done
}
