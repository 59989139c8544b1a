// Sends one alert, once. Whoever calls decides whether to try again.
import { parseOrThrow, type Alert, type AlertTarget, type ConnectorContext } from '@penstock/core'
import * as z from 'zod'
import { ApiClient } from '../http/api-client.ts'
import { codeOfStatus, refused } from '../http/errors.ts'
import { retryOptions } from '../http/options.ts'
import { fitsOneMessage, pieces, withoutMentions } from '../wecom/browser/content.ts'
import { connectionOptions } from '../wecom/options.ts'
import { Robot } from '../wecom/robot.ts'
import { sendMail } from './mail.ts'

const TIMING = { connectTimeoutMs: 10_000, readTimeoutMs: 10_000 }

/** One message, whatever the length of the alert: the detail gives way to the link. */
function robotText({ title, detail, link }: Alert): string {
  const [end, text] = [withoutMentions(`\n${link}`), withoutMentions(`${title}\n${detail}`.trim())]
  if (fitsOneMessage(text + end)) return text + end
  const room = `…${end}`
  const [first = ''] = pieces(room.replaceAll('\n', ' ') + text)
  return first.slice(room.length) + room
}

async function tellRobot(url: string, alert: Alert, context: ConnectorContext): Promise<void> {
  const robot = new Robot(parseOrThrow(connectionOptions, { url, ...TIMING }), context)
  await robot.post({ content: robotText(alert) }).finally(() => robot.close())
}

async function callWebhook(
  target: Extract<AlertTarget, { kind: 'webhook' }>,
  alert: Alert,
  context: ConnectorContext,
): Promise<void> {
  const { authorization } = target
  const url = new URL(target.url)
  const client = new ApiClient('HTTP', context, z.object(retryOptions(0)).parse(TIMING))
  const headers = {
    'content-type': 'application/json; charset=utf-8',
    'idempotency-key': alert.id,
    ...(authorization && { authorization }),
  }
  const { status } = await client
    .call({ method: 'POST', url, headers, body: Buffer.from(JSON.stringify(alert)) })
    .finally(() => client.close())
  if (status >= 200 && status < 300) return
  throw refused(codeOfStatus(status), url.origin, `HTTP ${status}`, {
    en: 'Check the channel’s address and Authorization header, and the server that answers there.',
    zh: '请检查告警渠道的地址和 Authorization 请求头，以及对应的服务器。',
  })
}

export function sendAlert(target: AlertTarget, alert: Alert, context: ConnectorContext): Promise<void> {
  switch (target.kind) {
    case 'wecom':
      return tellRobot(target.url, alert, context)
    case 'webhook':
      return callWebhook(target, alert, context)
    case 'email':
      return sendMail(target, alert, context.signal)
  }
}
