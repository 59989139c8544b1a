// Sessions on whichever of a cluster's nodes answers.
import { hasCode, PenstockError, say } from '@penstock/core'
import { Pool } from '../sql/pool.ts'
import { DEFAULT_PORT, type IotdbOptions } from './manifest.ts'
import { IotdbSession } from './session.ts'
import type { Node } from './status.ts'

export type SessionPool = Pool<IotdbSession>

export function nodesOf({ nodeUrls }: IotdbOptions): Node[] {
  return nodeUrls
    .split(/[\s,;]+/)
    .filter(Boolean)
    .map((address) => {
      const url = URL.parse(`iotdb://${address}`)
      if (url?.host === address)
        return { host: url.hostname.replace(/^\[|]$/g, ''), port: Number(url.port || DEFAULT_PORT) }
      throw new PenstockError(
        'invalid',
        say('One of the IoTDB nodes is not a host and port.', 'IoTDB 节点地址中有一项不是“主机:端口”。'),
        say('Write them as host1:6667,host2:6667.', '请写成 host1:6667,host2:6667。'),
      )
    })
}

/** It starts with the node that answered last. */
export function sessionPool(nodes: readonly Node[], options: IotdbOptions, signal: AbortSignal): SessionPool {
  let first = 0
  const connect = async (): Promise<IotdbSession> => {
    const start = first
    for (let tried = 0; ; tried++) {
      const place = (start + tried) % nodes.length
      try {
        const session = await IotdbSession.open(nodes[place]!, options)
        first = place
        return session
      } catch (error) {
        if (!hasCode(error, 'unreachable', 'transient') || tried + 1 >= nodes.length) throw error
      }
    }
  }
  return new Pool({ connect, kill: async () => {} }, signal)
}
