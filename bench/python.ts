import { ensurePython, run, type Command } from '@penstock/servers'
import { PYARROW } from '@penstock/testing'

export const DUCKDB = { duckdb: '2.0.1' } as const

/** Gives a maker of commands that run a script with these packages. */
export async function pythonWith(
  versions: Readonly<Record<string, string>>,
): Promise<(script: string, ...args: string[]) => Command> {
  const file = await ensurePython(versions)
  return (script, ...args) => ({ file, args: ['-c', `import sys\n${script}`, ...args] })
}

/** For making and checking files, outside the timing. */
export async function runReader(script: string, ...args: string[]): Promise<string> {
  return run((await pythonWith({ ...PYARROW, ...DUCKDB }))(script, ...args))
}
