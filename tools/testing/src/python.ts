import { fileURLToPath } from 'node:url'
import { ensurePython, run } from '@penstock/servers'

export const PYARROW = { pyarrow: '27.0.0' } as const

/** Gives the interpreter that has the independent readers and writers of files. */
export function ensurePyarrow(): Promise<string> {
  return ensurePython({ ...PYARROW, openpyxl: '3.1.5', tzdata: '2026.6' })
}

/** Apache's own TsFile library and IoTDB client. They are apart, since the first is not built for every machine. */
export function ensureSeriesClients(): Promise<string> {
  return ensurePython({ ...PYARROW, tsfile: '2.5.0', 'apache-iotdb': '2.0.11' })
}

export const CASSANDRA_DRIVER = { 'cassandra-driver': '3.30.1' } as const

export function ensureCassandraClient(): Promise<string> {
  return ensurePython(CASSANDRA_DRIVER)
}

interface PythonOptions {
  readonly args?: readonly string[]
  readonly input?: string
  /** Gives the interpreter; by default, the one with pyarrow. */
  readonly python?: () => Promise<string>
}

/** Runs a script, given as its text or its file, and gives what it prints. A failure throws its traceback. */
export async function runPython(
  script: string | URL,
  { args = [], input, python = ensurePyarrow }: PythonOptions = {},
): Promise<string> {
  const source = script instanceof URL ? [fileURLToPath(script)] : ['-c', script]
  return run(
    { file: await python(), args: ['-B', '-X', 'utf8', ...source, ...args], env: { TZ: 'UTC' } },
    { input: input ?? '' },
  )
}
