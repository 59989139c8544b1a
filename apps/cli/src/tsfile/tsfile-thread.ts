// The entry of a thread that converts files, one at a time.
import { parentPort } from 'node:worker_threads'
import { runTask, type Task } from './convert.ts'

const never = new AbortController().signal

parentPort!.on('message', (task: Task) => void runTask(task, never).then((outcome) => parentPort!.postMessage(outcome)))
