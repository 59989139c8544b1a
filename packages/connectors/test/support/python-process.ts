// One interpreter for a whole test file, since importing pyarrow takes longer than most checks.
import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import { runPython } from '@penstock/testing'

const SERVER = `
import json, sys, traceback
for line in sys.stdin:
    script, given = json.loads(line)
    names = {"given": given, "result": None}
    try:
        exec(script, names)
        print(json.dumps({"result": names["result"]}), flush=True)
    except BaseException:
        print(json.dumps({"error": traceback.format_exc()}), flush=True)
`

type Ask = (line: string) => Promise<string>

async function start(): Promise<Ask> {
  const executable = (await runPython('import sys; print(sys.executable)')).trim()
  // It ends when this process does, and its input with it.
  const child = spawn(executable, ['-B', '-X', 'utf8', '-c', SERVER], {
    stdio: ['pipe', 'pipe', 'inherit'],
    env: { TZ: 'UTC' },
  })
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]()
  return async (line) => {
    child.stdin.write(`${line}\n`)
    return String((await replies.next()).value)
  }
}

let started: Promise<Ask> | undefined

/** The script finds `given`, and sets `result`. Both are JSON. */
export async function python<Result = unknown>(script: string, given: unknown = null): Promise<Result> {
  const ask = await (started ??= start())
  const { result, error } = JSON.parse(await ask(JSON.stringify([script, given])))
  if (error) throw new Error(error)
  return result
}
