import { Select, type SelectProps } from '@mantine/core'
import type { TreeNode } from '@penstock/studio/contract'
import { useMemo, type ReactNode } from 'react'
import { useTree } from '@/data/studio.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { filterMessages } from './messages.ts'

const OPTIONS_SHOWN = 100

/** Jobs in different folders may share a name, so each goes by its path. */
function jobOptions(nodes: readonly TreeNode[]): { value: string; label: string }[] {
  const byId = new Map(nodes.map((node) => [node.id, node]))
  const pathOf = ({ name, parentId }: TreeNode): string => {
    const parent = parentId && byId.get(parentId)
    return parent ? `${pathOf(parent)} / ${name}` : name
  }
  return nodes
    .filter(({ kind }) => kind === 'job')
    .map((job) => ({ value: job.id, label: pathOf(job) }))
    .sort((a, b) => a.label.localeCompare(b.label))
}

/** One job, or with nothing chosen, all of them. */
export function JobSelect(props: SelectProps): ReactNode {
  const t = useMessages(filterMessages)
  const common = useMessages(commonMessages)
  const nodes = useTree().data
  const data = useMemo(() => jobOptions(nodes ?? []), [nodes])
  return (
    <Select
      searchable
      clearable
      data={data}
      limit={OPTIONS_SHOWN}
      placeholder={t.allJobs}
      nothingFoundMessage={common.noMatch}
      {...props}
    />
  )
}
