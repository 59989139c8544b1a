// A query may rightly take hours, so a silent call has no time limit. Its node is asked whether it still lives instead.
import type { Socket } from 'node:net'
import type { ThriftConnection } from '../thrift/connection.ts'

/** In a row, so that one long pause to collect garbage is borne. */
const MOST_UNANSWERED = 3

/** Even a refusal shows life, as of a node that has all the clients it allows. */
async function answers(connection: ThriftConnection, milliseconds: number): Promise<boolean> {
  const silence = new Error('timed out')
  const timer = setTimeout(() => connection.destroy(silence), milliseconds)
  const failure = await connection.call('getProperties', {}).then(
    () => undefined,
    (error: unknown) => error,
  )
  clearTimeout(timer)
  connection.destroy()
  return failure !== silence
}

/** Destroys `socket` if nothing comes over it and the node answers no other connection either. Gives what ends this. */
export function watchNode(socket: Socket, connect: () => ThriftConnection, milliseconds: number): () => void {
  let [bytesRead, unanswered, isOver] = [socket.bytesRead, 0, false]
  let asking: ThriftConnection | undefined
  const check = async (): Promise<void> => {
    const lives = socket.bytesRead !== bytesRead || (await answers((asking = connect()), milliseconds))
    if (isOver) return
    ;[bytesRead, unanswered] = [socket.bytesRead, lives ? 0 : unanswered + 1]
    if (unanswered < MOST_UNANSWERED) timer.refresh()
    else socket.destroy(new Error('the node has stopped answering'))
  }
  const timer = setTimeout(() => void check(), milliseconds)
  return () => {
    isOver = true
    clearTimeout(timer)
    asking?.destroy()
  }
}
