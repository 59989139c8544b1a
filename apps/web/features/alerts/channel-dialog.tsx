import { Group, PasswordInput, SegmentedControl, Select, TextInput, type TextInputProps } from '@mantine/core'
import { MAIL_SECURITIES } from '@penstock/core'
import { CHANNEL_KINDS, type AlertChannel, type ChannelTarget } from '@penstock/studio/contract'
import { useState, type ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { FormDialog } from '@/ui/dialog.tsx'
import { alertsMessages } from './messages.ts'
import { useAlertChange } from './use-alert-change.ts'

const USUAL_PORTS = { starttls: '587', tls: '465', none: '25' }

type Text = 'name' | 'url' | 'authorization' | 'host' | 'port' | 'user' | 'password' | 'from' | 'to'
type Form = Record<Text, string> & { kind: ChannelTarget['kind']; security: keyof typeof USUAL_PORTS }

function formOf(channel: AlertChannel | undefined): Form {
  const blank = {
    url: '',
    authorization: '',
    host: '',
    port: USUAL_PORTS.starttls,
    user: '',
    password: '',
    from: '',
    to: '',
  }
  const { name = '', target = { kind: 'wecom' } as const } = channel ?? {}
  const saved = target.kind === 'email' ? { ...target, port: String(target.port), to: target.to.join(', ') } : target
  return { name, security: 'starttls', ...blank, ...saved }
}

/** A secret that is left empty is left out, and so stays as it is. */
function targetOf({ kind, url, authorization, host, port, security, user, password, from, to }: Form): ChannelTarget {
  if (kind === 'wecom') return { kind, url: url || undefined }
  if (kind === 'webhook') return { kind, url: url || undefined, authorization: authorization || undefined }
  const login = { user: user || undefined, password: password || undefined }
  const recipients = to.split(/[\s,;，；]+/).filter(Boolean)
  return { kind, host: host.trim(), port: Number(port), security, ...login, from: from.trim(), to: recipients }
}

interface ChannelDialogProps {
  readonly channel?: AlertChannel
  readonly onSaved: (channel: AlertChannel) => void
  readonly onClose: () => void
}

export function ChannelDialog({ channel, onSaved, onClose }: ChannelDialogProps): ReactNode {
  const t = useMessages(alertsMessages)
  const common = useMessages(commonMessages)
  const viewer = useLocale().locale
  const [locale, setLocale] = useState(channel?.locale ?? viewer)
  const [form, setForm] = useState(() => formOf(channel))
  const save = useAlertChange(() => {
    const body = { name: form.name, locale, target: targetOf(form) }
    return channel ? api.updateAlertChannel({ params: { id: channel.id }, body }) : api.createAlertChannel({ body })
  }, onSaved)

  const isKept = (name: Text): boolean => channel?.target.kind === form.kind && channel.secretNames.includes(name)
  const field = (
    name: Text,
    placeholder?: string,
  ): Pick<TextInputProps, 'label' | 'placeholder' | 'autoComplete' | 'onChange'> & { value: string } => ({
    label: name === 'name' ? common.name : t[name],
    placeholder: isKept(name) ? t.kept : placeholder,
    autoComplete: name === 'password' || name === 'authorization' ? 'new-password' : 'off',
    value: form[name],
    onChange: (event) => setForm({ ...form, [name]: event.currentTarget.value }),
  })
  const needed: Text[] = form.kind === 'email' ? ['name', 'host', 'port', 'from', 'to'] : ['name', 'url']
  return (
    <FormDialog
      title={channel ? t.editOne(channel.name) : t.newChannel}
      width={540}
      submitLabel={common.save}
      canSubmit={needed.every((name) => form[name].trim() || isKept(name))}
      request={save}
      onClose={onClose}
      onSubmit={() => save.mutate()}
    >
      <SegmentedControl
        aria-label={t.kind}
        data={CHANNEL_KINDS.map((value) => ({ value, label: t[value] }))}
        value={form.kind}
        onChange={(kind) => setForm({ ...form, kind })}
      />
      <Group gap="sm" wrap="nowrap">
        <TextInput data-autofocus flex={1} {...field('name')} />
        <Select
          label={t.locale}
          w={150}
          allowDeselect={false}
          data={[
            { value: 'en', label: 'English' },
            { value: 'zh', label: '简体中文' },
          ]}
          value={locale}
          onChange={(next) => setLocale(next === 'zh' ? 'zh' : 'en')}
        />
      </Group>
      {form.kind === 'wecom' && (
        <TextInput
          description={t.wecomHelp}
          {...field('url', 'https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=…')}
        />
      )}
      {form.kind === 'webhook' && (
        <>
          <TextInput description={t.webhookHelp} {...field('url', 'https://')} />
          <PasswordInput {...field('authorization', t.optional)} />
        </>
      )}
      {form.kind === 'email' && (
        <>
          <Group gap="sm" wrap="nowrap">
            <TextInput flex={1} {...field('host', 'smtp.example.com')} />
            <TextInput w={72} inputMode="numeric" {...field('port')} />
            <Select
              label={t.security}
              w={150}
              allowDeselect={false}
              data={MAIL_SECURITIES.map((value) => ({ value, label: t[value] }))}
              value={form.security}
              onChange={(next) => {
                const security = MAIL_SECURITIES.find((known) => known === next) ?? form.security
                setForm({
                  ...form,
                  security,
                  port: form.port === USUAL_PORTS[form.security] ? USUAL_PORTS[security] : form.port,
                })
              }}
            />
          </Group>
          <Group gap="sm" grow>
            <TextInput {...field('user', t.optional)} />
            <PasswordInput {...field('password')} />
          </Group>
          <TextInput {...field('from', 'penstock@example.com')} />
          <TextInput description={t.toHelp} {...field('to')} />
        </>
      )}
    </FormDialog>
  )
}
