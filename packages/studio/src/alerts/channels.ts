import { randomUUID } from 'node:crypto'
import { manifestOf } from '@penstock/connectors/manifests'
import { parseOrThrow, PenstockError, say, type AlertTarget, type Locale } from '@penstock/core'
import type { AlertChannel, ChannelTarget, Parsed } from '../api/contract.ts'
import { isUniqueViolation } from '../database/database.ts'
import type { AlertChannel as ChannelRow } from '../generated/client.ts'
import { conflict, notFound } from '../refusal.ts'
import type { Studio } from '../studio.ts'
import { suggestStudioUrl } from '../upkeep/settings.ts'

export const CHANNEL = say('alert channel', '告警渠道')
const SECRETS = new Set(['url', 'authorization', 'password'])

type Settings = Parsed<'createAlertChannel', 'body'>

function toChannel({ id, name, locale, target, secretNames, server }: ChannelRow): AlertChannel {
  return { id, name, locale: locale as Locale, target: JSON.parse(target) as ChannelTarget, secretNames, server }
}

function withSecrets({ vault }: Studio, { id, target, secrets }: ChannelRow): ChannelTarget {
  return { ...(JSON.parse(target) as ChannelTarget), ...(secrets && (vault.open(secrets, id) as object)) }
}

function complete(target: ChannelTarget): AlertTarget {
  if (target.kind === 'email') {
    if (!target.user || target.password) return target
    throw new PenstockError(
      'invalid',
      say('The channel has a user and no password.', '告警渠道填写了用户名，但没有密码。'),
      say(
        'Enter the password. A saved one is not kept when the server, its encryption or the user changes.',
        '请输入密码。更改服务器、加密方式或用户名后，需要重新输入。',
      ),
    )
  }
  const { url } = target
  if (url === undefined) {
    throw new PenstockError(
      'invalid',
      say('The channel has no URL.', '告警渠道缺少地址。'),
      say('Edit it, and enter the webhook’s whole address.', '请编辑该渠道，并填写完整的 Webhook 地址。'),
    )
  }
  if (target.kind === 'wecom') parseOrThrow(manifestOf('wecom').options, { url })
  return { ...target, url }
}

export function openTarget(studio: Studio, row: ChannelRow): AlertTarget {
  return complete(withSecrets(studio, row))
}

/** Fills in the secrets that an update leaves out, as long as they would go where they went before. */
function keepingSecrets(next: ChannelTarget, saved: ChannelTarget): ChannelTarget {
  if (next.kind === 'wecom' && saved.kind === 'wecom') return { ...saved, ...next }
  if (next.kind === 'webhook' && saved.kind === 'webhook') {
    const staysPut = !next.url || new URL(next.url).origin === URL.parse(saved.url ?? '')?.origin
    return staysPut ? { ...saved, ...next } : next
  }
  if (next.kind === 'email' && saved.kind === 'email') {
    const staysPut = (['host', 'port', 'security', 'user'] as const).every((name) => next[name] === saved[name])
    return staysPut ? { password: saved.password, ...next } : next
  }
  return next
}

function toRow({ vault }: Studio, id: string, { name, locale, target: given }: Settings): ChannelRow {
  const target = complete(given)
  const fields = Object.entries(target).filter(([, value]) => value)
  const secrets = fields.filter(([field]) => SECRETS.has(field))
  return {
    id,
    name,
    locale,
    target: JSON.stringify(Object.fromEntries(fields.filter(([field]) => !SECRETS.has(field)))),
    secrets: secrets.length > 0 ? vault.seal(Object.fromEntries(secrets), id) : null,
    secretNames: secrets.map(([field]) => field),
    server: target.kind === 'email' ? target.host : new URL(target.url).host,
  }
}

function refuseTwin(error: unknown): never {
  if (!isUniqueViolation(error)) throw error
  throw conflict(
    say('Another alert channel has that name.', '已存在同名的告警渠道。'),
    say('Choose another name.', '请换一个名称。'),
  )
}

export async function listAlertChannels({ db }: Studio): Promise<AlertChannel[]> {
  return (await db.alertChannel.findMany({ orderBy: { name: 'asc' } })).map(toChannel)
}

export async function createAlertChannel(studio: Studio, settings: Settings, origin: string): Promise<AlertChannel> {
  const data = toRow(studio, randomUUID(), settings)
  await suggestStudioUrl(studio.db, origin)
  return toChannel(await studio.db.alertChannel.create({ data }).catch(refuseTwin))
}

export async function updateAlertChannel(studio: Studio, id: string, settings: Settings): Promise<AlertChannel> {
  const { db } = studio
  const saved = await db.alertChannel.findUnique({ where: { id } })
  if (!saved) throw notFound(CHANNEL)
  const data = toRow(studio, id, { ...settings, target: keepingSecrets(settings.target, withSecrets(studio, saved)) })
  const row = await db.alertChannel.update({ where: { id }, data }).catch(refuseTwin)
  // The change may be what its waiting alerts needed.
  await db.$executeRaw`UPDATE "AlertDelivery" SET "dueAt" = now() WHERE "channelId" = ${id} AND status = 'pending'`
  return toChannel(row)
}

export async function deleteAlertChannel({ db }: Studio, id: string): Promise<void> {
  if ((await db.alertChannel.deleteMany({ where: { id } })).count === 0) throw notFound(CHANNEL)
}
