import { Button, FileButton, Group, SimpleGrid, Stack, Text, TextInput } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { PenstockError } from '@penstock/core'
import type { ConnectionChoice, PlannedConnection } from '@penstock/studio/contract'
import { IconFileCode, IconFileImport } from '@tabler/icons-react'
import { keepPreviousData, useMutation, useQuery, useQueryClient } from '@tanstack/react-query'
import { useRouter } from 'next/navigation'
import { useId, useState, type ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { SHOWS_OWN_ERROR } from '@/data/query-client.tsx'
import { ConnectionForm } from '@/features/connections/connection-form.tsx'
import { useTreeChange } from '@/features/tree/use-tree-change.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { Dialog, FormDialog } from '@/ui/dialog.tsx'
import { Empty } from '@/ui/empty.tsx'
import { ErrorNotice, Loaded } from '@/ui/loaded.tsx'
import { Notice } from '@/ui/notice.tsx'
import { ConnectionRow, isSettled, usualChoice } from './connection-row.tsx'
import { transferMessages } from './messages.ts'

const WIDTH = 680

interface ImportDialogProps {
  readonly parentId: string | null
  readonly onClose: () => void
}

interface ChosenFile {
  readonly name: string
  readonly text: string
}

async function read(file: File): Promise<ChosenFile> {
  const { MAX_TEXT_LENGTH, TOO_LONG } = await import('@penstock/core/job-file')
  // No character takes more than three bytes for each of its units.
  if (file.size > 3 * MAX_TEXT_LENGTH) throw PenstockError.from(TOO_LONG)
  return { name: file.name, text: await file.text() }
}

function ImportForm(props: ImportDialogProps & { readonly file: ChosenFile; readonly onBack: () => void }): ReactNode {
  const { file, parentId, onBack, onClose } = props
  const t = useMessages(transferMessages)
  const common = useMessages(commonMessages)
  const { locale } = useLocale()
  const router = useRouter()
  const queries = useQueryClient()
  const [name, setName] = useState(file.name.replace(/\.\w+$/, '').slice(0, 200))
  const [typed, setTyped] = useState<ReadonlyMap<string, string>>(new Map())
  const [choices, setChoices] = useState<ReadonlyMap<string, ConnectionChoice>>(new Map())
  const [settingUp, setSettingUp] = useState<PlannedConnection>()
  const [paused] = useDebouncedValue(typed, 400)
  const variables = Object.fromEntries([...paused].filter(([, value]) => value !== ''))
  const plan = useQuery({
    queryKey: ['import', useId(), variables],
    queryFn: () => api.planImport({ body: { text: file.text, variables } }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  })
  const planned = plan.data?.connections ?? []
  const choiceOf = (connection: PlannedConnection): ConnectionChoice =>
    choices.get(connection.name) ?? usualChoice(connection)
  const choose = ({ name: inFile }: PlannedConnection, choice: ConnectionChoice): void =>
    setChoices(new Map(choices).set(inFile, choice))
  const request = useTreeChange({
    inDialog: true,
    send: async () => {
      const connections = Object.fromEntries(planned.map((connection) => [connection.name, choiceOf(connection)]))
      const job = await api.importJob({ body: { text: file.text, name, parentId, variables, connections } })
      await queries.invalidateQueries({ queryKey: ['connections'] })
      return job
    },
    onDone: ({ id }) => {
      onClose()
      router.push(`/jobs/${id}`)
    },
  })

  if (settingUp) {
    const back = (): void => setSettingUp(undefined)
    return (
      <Dialog title={t.newConnection} width={WIDTH} onClose={back}>
        <ConnectionForm
          only={settingUp.connector ? [settingUp.connector] : undefined}
          start={settingUp}
          onCancel={back}
          onSaved={({ id }) => {
            choose(settingUp, { id })
            back()
          }}
        />
      </Dialog>
    )
  }

  const isCurrent = paused === typed && !plan.isPlaceholderData
  const isReady = plan.data?.faults.length === 0 && planned.every((each) => isSettled(each, choiceOf(each)))
  return (
    <FormDialog
      title={t.import}
      width={WIDTH}
      submitLabel={t.importShort}
      canSubmit={isCurrent && isReady && name.trim() !== ''}
      request={request}
      onSubmit={() => request.mutate()}
      onClose={onClose}
    >
      <Group gap={8} wrap="nowrap">
        <IconFileCode size={18} aria-hidden />
        <Clipped>{file.name}</Clipped>
        {plan.data?.faults.length === 0 && <Clipped dimmed>{t.nodeCount(plan.data.nodes)}</Clipped>}
        <Button variant="subtle" size="compact-sm" ml="auto" flex="none" onClick={onBack}>
          {t.anotherFile}
        </Button>
      </Group>
      <TextInput
        label={common.name}
        maxLength={200}
        data-autofocus
        value={name}
        onChange={(event) => setName(event.currentTarget.value)}
      />
      <Loaded query={plan}>
        {({ faults, variables: names }) => (
          <Stack gap="sm" mah="max(160px, 86vh - 260px)" style={{ overflow: 'auto' }}>
            {faults.length > 0 && (
              <Notice tone="bad">
                {faults.map((fault, place) => (
                  <Text key={place} inherit>
                    {fault[locale]}
                  </Text>
                ))}
              </Notice>
            )}
            {planned.length > 0 && (
              <Stack gap={6}>
                <Text fw={500}>{common.connections}</Text>
                {planned.map((connection) => (
                  <ConnectionRow
                    key={connection.name}
                    planned={connection}
                    choice={choiceOf(connection)}
                    onChange={(choice) => choose(connection, choice)}
                    onSetUp={() => setSettingUp(connection)}
                  />
                ))}
              </Stack>
            )}
            {names.length > 0 && (
              <Stack gap={4}>
                <Text fw={500}>{t.variables}</Text>
                <Text size="xs" c="dimmed">
                  {t.variablesHelp}
                </Text>
                <SimpleGrid cols={2} spacing="sm" verticalSpacing={6}>
                  {names.map((variable) => (
                    <TextInput
                      key={variable}
                      label={variable}
                      placeholder={`\${${variable}}`}
                      value={typed.get(variable) ?? ''}
                      onChange={(event) => setTyped(new Map(typed).set(variable, event.currentTarget.value))}
                    />
                  ))}
                </SimpleGrid>
              </Stack>
            )}
          </Stack>
        )}
      </Loaded>
    </FormDialog>
  )
}

/** Makes a new job of a job file. Nothing is stored until the last step. */
export function ImportDialog(props: ImportDialogProps): ReactNode {
  const t = useMessages(transferMessages)
  const file = useMutation({ meta: SHOWS_OWN_ERROR, mutationFn: read, gcTime: 0 })
  if (file.data) return <ImportForm {...props} file={file.data} onBack={file.reset} />
  const take = (chosen: File | null | undefined): void => void (chosen && file.mutate(chosen))
  return (
    <Dialog title={t.import} width={WIDTH} onClose={props.onClose}>
      <Stack gap="sm">
        <Stack
          bd="1px dashed var(--mantine-color-default-border)"
          bdrs={8}
          py="lg"
          onDragOver={(event) => event.preventDefault()}
          onDrop={(event) => {
            event.preventDefault()
            take(event.dataTransfer.files[0])
          }}
        >
          <Empty icon={IconFileImport} title={t.dropTitle} description={t.dropHelp}>
            <FileButton accept=".yaml,.yml,.json" onChange={take}>
              {(opening) => (
                <Button {...opening} data-autofocus loading={file.isPending}>
                  {t.chooseFile}
                </Button>
              )}
            </FileButton>
          </Empty>
        </Stack>
        <ErrorNotice error={file.error} />
      </Stack>
    </Dialog>
  )
}
