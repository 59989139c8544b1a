import { Box, Button, Group, Radio, SimpleGrid, Stack, Text, TextInput } from '@mantine/core'
import { manifestOf, manifests } from '@penstock/connectors/manifests'
import { optionFields, type Manifest, type OptionField } from '@penstock/core'
import type { SavedConnection } from '@penstock/studio/contract'
import { IconPlugConnected } from '@tabler/icons-react'
import { useMutation, useQueryClient } from '@tanstack/react-query'
import { useState, type ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { SHOWS_OWN_ERROR } from '@/data/query-client.tsx'
import { applies } from '@/features/table-options/option-edits.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { ConnectorIcon } from '@/ui/connector-icon.tsx'
import { Disclosure } from '@/ui/disclosure.tsx'
import { ErrorNotice } from '@/ui/loaded.tsx'
import { ConnectorTitle } from './connector-title.tsx'
import { Diagnosis } from './diagnosis.tsx'
import { connectionMessages } from './messages.ts'
import { OptionInput } from './option-input.tsx'
import { addressOf, exampleUrl, faultyOptions, formValues, optionsOf, type OptionValues } from './option-values.ts'
import { UrlFiller } from './url-filler.tsx'

interface ConnectorChoiceProps {
  readonly offered: readonly Manifest[]
  readonly value: string
  readonly onChange: (connector: string) => void
}

function ConnectorChoice({ offered, value, onChange }: ConnectorChoiceProps): ReactNode {
  const t = useMessages(connectionMessages)
  return (
    <Radio.Group aria-label={t.type} value={value} onChange={onChange}>
      <SimpleGrid cols={Math.min(offered.length, 4)} spacing={8} style={{ gridAutoRows: '1fr' }}>
        {offered.map((manifest) => (
          <Radio.Card key={manifest.id} value={manifest.id} px={10} py={6} mih={46} className="choice-card">
            <Group gap={8} wrap="nowrap">
              <ConnectorIcon connector={manifest.id} size={24} />
              <Text fw={500} flex={1}>
                <ConnectorTitle manifest={manifest} />
              </Text>
              <Radio.Indicator size="xs" />
            </Group>
          </Radio.Card>
        ))}
      </SimpleGrid>
    </Radio.Group>
  )
}

interface ConnectionFormProps {
  /** The connection to edit; a new one is made without it. */
  readonly saved?: SavedConnection
  /** What a new one is filled in with. */
  readonly start?: Pick<SavedConnection, 'name' | 'options'>
  /** The only kinds that a new connection may be. */
  readonly only?: readonly string[]
  readonly onSaved: (connection: SavedConnection) => void
  readonly onCancel: () => void
}

export function ConnectionForm({
  saved,
  start = saved,
  only = saved && [saved.connector],
  onSaved,
  onCancel,
}: ConnectionFormProps): ReactNode {
  const t = useMessages(connectionMessages)
  const common = useMessages(commonMessages)
  const queries = useQueryClient()
  const offered = only?.map(manifestOf) ?? manifests
  const [manifest, setManifest] = useState(offered[0]!)
  const [name, setName] = useState(start?.name ?? '')
  const [values, setValues] = useState(() => formValues(manifest, start?.options))
  const [advancedOpen, setAdvancedOpen] = useState(false)
  const [tried, setTried] = useState<'test' | 'save'>()

  const fields = optionFields(manifest)
  const isOneUrl = fields.some((field) => field.name === 'url' && field.secret)
  const options = optionsOf(values)
  const keptSecrets = saved?.secretsSet.filter((secret) => values[secret] !== null) ?? []
  const faulty = faultyOptions(manifest, values, keptSecrets)
  const moved = saved !== undefined && addressOf(manifest, options) !== addressOf(manifest, saved.options)

  const test = useMutation({
    meta: SHOWS_OWN_ERROR,
    mutationFn: () => api.testConnectionOptions({ body: { id: saved?.id, connector: manifest.id, options } }),
  })
  const save = useMutation({
    meta: SHOWS_OWN_ERROR,
    mutationFn: () =>
      saved
        ? api.updateConnection({ params: { id: saved.id }, body: { name, options } })
        : api.createConnection({ body: { name, connector: manifest.id, options } }),
    onSuccess: async (connection) => {
      queries.removeQueries({ queryKey: ['catalog'], type: 'inactive' })
      await queries.invalidateQueries({ queryKey: ['connections'] })
      onSaved(connection)
    },
  })

  function change(next: OptionValues): void {
    setValues(next)
    test.reset() // Its verdict was on other values.
  }

  function chooseConnector(id: string): void {
    const typed = fields.filter((field) => values[field.name] !== field.defaultValue)
    setManifest(manifestOf(id))
    change(formValues(manifestOf(id), Object.fromEntries(typed.map((field) => [field.name, values[field.name]]))))
  }

  function attempt(action: 'test' | 'save'): void {
    setTried(action)
    save.reset()
    if (fields.some((field) => field.advanced && faulty.includes(field.name))) setAdvancedOpen(true)
    if (faulty.length > 0) return
    if (action === 'test') test.mutate()
    else if (name.trim()) save.mutate()
  }

  function inputs(shown: readonly OptionField[]): ReactNode {
    const applying = shown.filter((field) => applies(field, fields, options) || faulty.includes(field.name))
    return (
      <SimpleGrid cols={2} spacing="sm" verticalSpacing={10}>
        {applying.map((field) => {
          const invalid = field.name === 'url' && isOneUrl ? t.notWebhook : t.invalid
          const fault = field.name in options ? invalid : common.required
          const kept = moved ? 'needed-again' : 'kept'
          return (
            <Box
              key={field.name}
              style={{ gridColumn: field.multiline || field.name === 'url' ? 'span 2' : undefined }}
            >
              <OptionInput
                field={field}
                value={values[field.name]}
                error={tried && faulty.includes(field.name) ? fault : undefined}
                saved={keptSecrets.includes(field.name) ? kept : undefined}
                onChange={(value) => change({ ...values, [field.name]: value })}
              />
            </Box>
          )
        })}
      </SimpleGrid>
    )
  }

  return (
    <form
      noValidate
      onSubmit={(event) => {
        event.preventDefault()
        attempt('save')
      }}
    >
      <Stack gap="sm">
        {offered.length > 1 && <ConnectorChoice offered={offered} value={manifest.id} onChange={chooseConnector} />}
        {!isOneUrl && fields.length > 0 && (
          <UrlFiller
            manifests={offered}
            example={exampleUrl(manifest)}
            onFill={(parsed) => {
              setManifest(parsed.manifest)
              change(parsed.values)
              if (name === '' || name === values.database) setName(String(parsed.values.database ?? name))
            }}
          />
        )}
        <TextInput
          label={common.name}
          required
          maxLength={200}
          data-autofocus
          value={name}
          error={tried === 'save' && !name.trim() && common.required}
          onChange={(event) => setName(event.currentTarget.value)}
        />
        {inputs(fields.filter(({ advanced }) => !advanced))}
        {manifest.localFolder && <Text c="dimmed">{t.localHelp}</Text>}
        {fields.length === 0 && <Text c="dimmed">{t.nothingToSet}</Text>}
        {fields.some(({ advanced }) => advanced) && (
          <Disclosure open={advancedOpen} onChange={setAdvancedOpen}>
            {t.advanced}
          </Disclosure>
        )}
        {advancedOpen && inputs(fields.filter(({ advanced }) => advanced))}
        {save.error ? (
          <ErrorNotice error={save.error} />
        ) : (
          <Diagnosis manifest={manifest} probe={test.data} error={test.error} />
        )}
        <Group gap={8}>
          <Button
            variant="default"
            display={fields.length === 0 ? 'none' : undefined}
            leftSection={<IconPlugConnected size={15} />}
            loading={test.isPending}
            onClick={() => attempt('test')}
          >
            {t.test}
          </Button>
          <Button variant="default" ml="auto" onClick={onCancel}>
            {common.cancel}
          </Button>
          <Button type="submit" loading={save.isPending}>
            {common.save}
          </Button>
        </Group>
      </Stack>
    </form>
  )
}
