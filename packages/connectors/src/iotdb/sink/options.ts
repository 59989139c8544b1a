// The sink's options, and where they put a table.
import { parseOrThrow, PenstockError, say, type TableOptions } from '@penstock/core'
import type { StoredDetails } from '../details.ts'
import { iotdbManifest, type IotdbOptions, type IotdbSinkOptions } from '../manifest.ts'
import { hasWildcard, pathNodes, pathSql } from '../text.ts'

/** What the tree model refuses as a node, however it is quoted. It takes `root`, and then cannot list devices. */
export const NO_NODE = String.raw`^(?:time|timestamp|root|)$|\p{Cc}`

/** What `intakeOf` adds to the options. */
export interface Offered {
  readonly mapped: readonly string[]
  /** The source's columns too, since a run may add those to the mapped ones. */
  readonly known: readonly string[]
  /** A node after the prefix, which keeps this shard's devices apart from the others'. */
  readonly shardNode?: string
}

export type SinkOptions = IotdbSinkOptions & { readonly offered?: Offered }

export function sinkOptionsOf({ offered, ...given }: TableOptions = {}): SinkOptions {
  return { ...parseOrThrow(iotdbManifest.sink!.options!, given), offered: offered as Offered | undefined }
}

function prefixNodes(path: string): string[] {
  const nodes = pathNodes(path)
  if (nodes.length > 0 && !hasWildcard(path) && !nodes.some((node) => new RegExp(NO_NODE, 'iu').test(node)))
    return nodes
  throw new PenstockError(
    'invalid',
    say(`Devices cannot be written under "${path}".`, `无法在“${path}”下写入设备。`),
    say(
      'Give a path below root, such as root.plant, with no wildcard and no further node called root, time or timestamp.',
      '请填写 root 之下的路径（例如 root.plant），不能含有通配符，其余节点也不能叫 root、time 或 timestamp。',
    ),
  )
}

/** Fails as `invalid` where the options name no place. */
export function placeOf({ sqlDialect, database }: IotdbOptions, table: string, options: SinkOptions): StoredDetails {
  const { storageGroup, keyDevice, keyTimestamp: time, offered } = options
  const root = storageGroup ?? database
  if (root === undefined) {
    throw new PenstockError(
      'invalid',
      say('Nothing says where in IoTDB to write.', '没有指定写入 IoTDB 的位置。'),
      say('Choose a database, or set storageGroup.', '请选择数据库，或设置 storageGroup。'),
    )
  }
  if (sqlDialect === 'table') {
    const which = keyDevice === undefined ? { tables: [table] } : { table: keyDevice }
    return { model: 'table', database: root.toLowerCase(), time, ...which }
  }
  const below = [storageGroup === undefined ? table : undefined, offered?.shardNode]
  const prefix = pathSql([...prefixNodes(root), ...below.filter((node) => node !== undefined)])
  return keyDevice === undefined
    ? { model: 'tree', devices: prefix, time }
    : { model: 'tree', devices: `${prefix}.*`, parent: prefix, device: keyDevice, time }
}

/** Undefined where the options name no place, which the mapping reports. */
export function placeIfAny(connection: IotdbOptions, table: string, options: SinkOptions): StoredDetails | undefined {
  try {
    return placeOf(connection, table, options)
  } catch {
    return undefined
  }
}
