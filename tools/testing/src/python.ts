import { fileURLToPath } from 'node:url'
import { ensurePython, run } from '@penstock/servers'

export const PYARROW = { pyarrow: '27.0.0' } as const

/** Gives the interpreter that has the independent readers and writers of files. */
export function ensurePyarrow(): Promise<string> {
  return ensurePython({ ...PYARROW, openpyxl: '3.1.5', tzdata: '2026.6' })
}

/** Runs a script, given as its text or its file, and gives what it prints. A failure throws its traceback. */
export async function runPython(
  script: string | URL,
  { args = [], input }: { readonly args?: readonly string[]; readonly input?: string } = {},
): Promise<string> {
  const source = script instanceof URL ? [fileURLToPath(script)] : ['-c', script]
  return run(
    { file: await ensurePyarrow(), args: ['-B', '-X', 'utf8', ...source, ...args], env: { TZ: 'UTC' } },
    { input: input ?? '' },
  )
}
