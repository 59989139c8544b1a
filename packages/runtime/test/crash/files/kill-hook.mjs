// Loaded into a run, it kills the process outright just after a chosen call that changes the disk.
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'

const [folder, call, nth] = JSON.parse(process.env.PENSTOCK_TEST_KILL)
const original = fs.promises[call]
let calls = 0

fs.promises[call] = async (path, ...more) => {
  const result = await original(path, ...more)
  const changes = call !== 'open' || String(more[0]).startsWith('w')
  if (changes && String(path).startsWith(folder) && ++calls === nth) process.kill(process.pid, 'SIGKILL')
  return result
}
syncBuiltinESMExports()
