import type { JobNode, TransformKind } from '@penstock/core'
import type { SavedConnection } from '@penstock/studio/contract'
import {
  IconArrowsJoin,
  IconArrowsSplit,
  IconBraces,
  IconColumns3,
  IconCopy,
  IconCopyMinus,
  IconEyeOff,
  IconFilter,
  IconLayersIntersect,
  IconListSearch,
  IconMathFunction,
  IconPlusMinus,
  IconRegex,
  IconReplace,
  IconScissors,
  IconShieldCheck,
  IconSql,
  IconStack2,
  IconSum,
  IconTableAlias,
  IconTableMinus,
  IconTransform,
  type TablerIcon,
} from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { useConnections } from '@/data/studio.ts'
import { ConnectorIcon } from '@/ui/connector-icon.tsx'

const ICONS: Readonly<Record<TransformKind, TablerIcon>> = {
  select: IconColumns3,
  compute: IconMathFunction,
  cast: IconTransform,
  copy: IconCopy,
  replace: IconReplace,
  split: IconScissors,
  'regex-extract': IconRegex,
  'json-path': IconBraces,
  mask: IconEyeOff,
  filter: IconFilter,
  validate: IconShieldCheck,
  explode: IconArrowsSplit,
  deduplicate: IconCopyMinus,
  'row-kind-filter': IconPlusMinus,
  join: IconLayersIntersect,
  lookup: IconListSearch,
  union: IconArrowsJoin,
  aggregate: IconSum,
  sql: IconSql,
  'table-rename': IconTableAlias,
  'table-filter': IconTableMinus,
  'table-merge': IconStack2,
}

/** What a node's icon stands for. */
export interface Emblem {
  readonly transform?: TransformKind
  readonly connector?: string
}

export function emblemOf(node: JobNode, connections: readonly SavedConnection[] = []): Emblem {
  if (node.kind === 'transform') return { transform: node.transform }
  return { connector: connections.find(({ id }) => id === node.connection)?.connector }
}

export function EmblemIcon({ transform, connector, size = 18 }: Emblem & { size?: number }): ReactNode {
  if (!transform) return <ConnectorIcon connector={connector} size={size} />
  const Icon = ICONS[transform]
  return <Icon size={size} color="var(--accent)" aria-hidden />
}

export function NodeIcon({ node, size }: { node: JobNode; size?: number }): ReactNode {
  return <EmblemIcon {...emblemOf(node, useConnections().data)} size={size} />
}
