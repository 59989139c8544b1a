import { Select, Text, TextInput } from '@mantine/core'
import { TEMPLATES, type Template } from '@penstock/core'
import type { TreeNode } from '@penstock/studio/contract'
import { useParams, useRouter } from 'next/navigation'
import { useState, type ReactNode } from 'react'
import { api, browserTimeZone } from '@/data/api.ts'
import { ImportDialog } from '@/features/transfer/import-dialog.tsx'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import { treeMessages } from './messages.ts'
import { canMove, isWithin, pathText, type TreeIndex } from './tree-model.ts'
import { useTreeChange } from './use-tree-change.ts'

export type TreeTask =
  | { readonly kind: 'new-job' | 'new-canvas-job' | 'import' | 'new-folder'; readonly parentId: string | null }
  | { readonly kind: 'rename' | 'move' | 'delete'; readonly node: TreeNode }

interface NodeDialogProps {
  readonly tree: TreeIndex
  readonly node: TreeNode
  readonly onClose: () => void
}

interface NameDialogProps {
  readonly title: string
  readonly label: string
  readonly initial?: string
  readonly send: (name: string) => Promise<TreeNode>
  readonly onDone?: (node: TreeNode) => void
  readonly onClose: () => void
  readonly children?: ReactNode
}

function NameDialog({ title, label, initial = '', send, onDone, onClose, children }: NameDialogProps): ReactNode {
  const [name, setName] = useState(initial)
  const request = useTreeChange({
    send,
    inDialog: true,
    onDone: (node) => {
      onClose()
      onDone?.(node)
    },
  })
  return (
    <FormDialog
      title={title}
      canSubmit={name.trim() !== ''}
      request={request}
      onSubmit={() => request.mutate(name)}
      onClose={onClose}
    >
      <TextInput
        label={label}
        maxLength={200}
        data-autofocus
        value={name}
        onFocus={(event) => event.currentTarget.select()}
        onChange={(event) => setName(event.currentTarget.value)}
      />
      {children}
    </FormDialog>
  )
}

export function NewJobDialog({ parentId, onClose }: { parentId: string | null; onClose: () => void }): ReactNode {
  const t = useMessages(treeMessages)
  const router = useRouter()
  const [template, setTemplate] = useState<Template>(TEMPLATES[0])
  return (
    <NameDialog
      title={t.newJob}
      label={t.jobName}
      send={(name) => api.createJob({ body: { name, parentId, template, timeZone: browserTimeZone() } })}
      onDone={({ id }) => router.push(`/jobs/${id}`)}
      onClose={onClose}
    >
      <Select
        label={t.templateType}
        description={t[`${template}-help`]}
        data={TEMPLATES.map((value) => ({ value, label: t[value] }))}
        value={template}
        maxDropdownHeight={320}
        allowDeselect={false}
        onChange={(next) => next && setTemplate(next)}
      />
    </NameDialog>
  )
}

export function NewCanvasJobDialog({ parentId, onClose }: { parentId: string | null; onClose: () => void }): ReactNode {
  const t = useMessages(treeMessages)
  const common = useMessages(commonMessages)
  const router = useRouter()
  return (
    <NameDialog
      title={t.newCanvasJob}
      label={common.name}
      send={(name) =>
        api.createJob({ body: { name, parentId, document: { nodes: [], settings: { timeZone: browserTimeZone() } } } })
      }
      onDone={({ id }) => router.push(`/jobs/${id}`)}
      onClose={onClose}
    >
      <Text c="dimmed">{t.canvasHelp}</Text>
    </NameDialog>
  )
}

/** Stands for "no folder" in the list of folders, whose values must be text. */
const TOP_LEVEL = '/'

function MoveDialog({ tree, node, onClose }: NodeDialogProps): ReactNode {
  const t = useMessages(treeMessages)
  const common = useMessages(commonMessages)
  const [folder, setFolder] = useState<string | null>(null)
  const request = useTreeChange({
    send: () => api.updateNode({ params: { id: node.id }, body: { parentId: folder === TOP_LEVEL ? null : folder } }),
    inDialog: true,
    onDone: onClose,
  })
  const folders = tree.nodes
    .filter(({ kind, id }) => kind === 'folder' && canMove(tree, node, id))
    .map(({ id }) => ({ value: id, label: pathText(tree, id) }))
    .toSorted((one, other) => one.label.localeCompare(other.label))
  const top = canMove(tree, node, null) ? [{ value: TOP_LEVEL, label: t.topLevel }] : []
  return (
    <FormDialog
      title={t.moveNamed(node.name)}
      submitLabel={t.move}
      canSubmit={folder !== null}
      request={request}
      onSubmit={() => request.mutate()}
      onClose={onClose}
    >
      <Select
        label={t.folder}
        data={[...top, ...folders]}
        value={folder}
        onChange={setFolder}
        searchable
        limit={200}
        nothingFoundMessage={common.noMatch}
      />
    </FormDialog>
  )
}

function DeleteDialog({ tree, node, onClose }: NodeDialogProps): ReactNode {
  const t = useMessages(treeMessages)
  const common = useMessages(commonMessages)
  const router = useRouter()
  const { id: openJob = null } = useParams<{ id?: string }>()
  const request = useTreeChange({
    send: async () => {
      await api.deleteNode({ params: { id: node.id } })
      if (isWithin(tree, openJob, node)) router.replace('/jobs')
    },
    inDialog: true,
    onDone: onClose,
  })
  const jobs = tree.nodes.filter(({ kind, id }) => kind === 'job' && isWithin(tree, id, node))
  return (
    <FormDialog
      title={t.deleteNamed(node.name)}
      submitLabel={common.delete}
      danger
      request={request}
      onSubmit={() => request.mutate()}
      onClose={onClose}
    >
      <Text>{node.kind === 'job' ? t.deleteJobHelp : t.deleteFolderHelp(jobs.length)}</Text>
    </FormDialog>
  )
}

export function TreeDialog({
  tree,
  task,
  onClose,
}: {
  tree: TreeIndex
  task: TreeTask
  onClose: () => void
}): ReactNode {
  const t = useMessages(treeMessages)
  const common = useMessages(commonMessages)
  switch (task.kind) {
    case 'new-job':
      return <NewJobDialog parentId={task.parentId} onClose={onClose} />
    case 'new-canvas-job':
      return <NewCanvasJobDialog parentId={task.parentId} onClose={onClose} />
    case 'import':
      return <ImportDialog parentId={task.parentId} onClose={onClose} />
    case 'new-folder':
      return (
        <NameDialog
          title={t.newFolder}
          label={common.name}
          send={(name) => api.createFolder({ body: { name, parentId: task.parentId } })}
          onClose={onClose}
        />
      )
    case 'rename':
      return (
        <NameDialog
          title={t.rename}
          label={common.name}
          initial={task.node.name}
          send={(name) => api.updateNode({ params: { id: task.node.id }, body: { name } })}
          onClose={onClose}
        />
      )
    case 'move':
      return <MoveDialog tree={tree} node={task.node} onClose={onClose} />
    case 'delete':
      return <DeleteDialog tree={tree} node={task.node} onClose={onClose} />
  }
}
