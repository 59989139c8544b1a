// One interpreter for a whole test file, since importing a library takes longer than most checks.
import { spawn } from 'node:child_process'
import type { Socket } from 'node:net'
import { createInterface } from 'node:readline'

const SERVER = `
import json, sys, traceback
kept = {}
exec(sys.argv[1], kept)
for line in sys.stdin:
    script, given = json.loads(line)
    names = {**kept, "given": given, "result": None}
    try:
        exec(script, names)
        print(json.dumps({"result": names["result"]}), flush=True)
    except BaseException:
        print(json.dumps({"error": traceback.format_exc()}), flush=True)
`

/** The script finds `given`, and sets `result`. Both are JSON. */
export type Python = <Result = unknown>(script: string, given?: unknown) => Promise<Result>

type Ask = (line: string) => Promise<string>

function start(executable: string, preamble: string): Ask {
  // It ends when this process does, and its input with it.
  const child = spawn(executable, ['-B', '-X', 'utf8', '-c', SERVER, preamble], {
    stdio: ['pipe', 'pipe', 'inherit'],
    env: { TZ: 'UTC' },
  })
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]()
  // Only a question that waits for its answer keeps this process alive.
  const output = child.stdout as Socket
  let waiting = 0
  child.unref()
  return async (line) => {
    if (waiting++ === 0) output.ref()
    child.stdin.write(`${line}\n`)
    const { value } = await replies.next()
    if (--waiting === 0) output.unref()
    return String(value)
  }
}

/** It starts when first asked. Every script sees the names that `preamble` defines. */
export function pythonProcess(interpreter: () => Promise<string>, preamble = ''): Python {
  let started: Promise<Ask> | undefined
  return async (script, given = null) => {
    const ask = await (started ??= interpreter().then((executable) => start(executable, preamble)))
    const { result, error } = JSON.parse(await ask(JSON.stringify([script, given])))
    if (error) throw new Error(error)
    return result
  }
}
