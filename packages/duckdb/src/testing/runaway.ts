// A thread or process that starts a query without end, and says so.
import { parentPort } from 'node:worker_threads'
import { openDuck, stopQueries } from '../index.ts'

const session = await (await openDuck({ timeZone: 'UTC' })).session()
const endless = 'select max(hash(range)) from range(1_000_000_000_000_000)'
Array.fromAsync(session.query(endless, [{ type: { kind: 'text' } }])).catch(() => {})
setTimeout(() => (parentPort ? parentPort.postMessage('running') : console.log('running')), 100)
parentPort?.on('message', () => void stopQueries().then(() => parentPort!.postMessage('stopped')))
process.on('SIGTERM', () => process.exit(3))
