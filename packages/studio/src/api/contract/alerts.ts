import { ALERT_EVENTS, isTimeZone, MAIL_SECURITIES } from '@penstock/core'
import * as z from 'zod'
import { byId, counterInUrl, displayName, done, id, localized, plainText, problem, time } from './operation.ts'
import type { Operations } from './operation.ts'

export const CHANNEL_KINDS = ['wecom', 'webhook', 'email'] as const
export const DELIVERY_STATUSES = ['pending', 'sent', 'failed'] as const
export const EVERY_DAY = [1, 2, 3, 4, 5, 6, 7]
const MAX_RECIPIENTS = 50

const SECRET = 'A secret, which is never sent back. Left out of an update, it stays.'
export const webAddress = plainText
  .trim()
  .max(2_048)
  .refine(
    (text) => {
      const url = URL.parse(text)
      return url !== null && /^https?:$/.test(url.protocol) && !url.username && !url.password
    },
    { error: 'write it as https://host/path, with no user or password' },
  )
const mailAddress = z.email({ pattern: z.regexes.html5Email }).max(254)

const target = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('wecom'), url: webAddress.optional().describe(SECRET) }),
  z.strictObject({
    kind: z.literal('webhook'),
    url: webAddress.optional().describe(SECRET),
    authorization: z
      .string()
      .trim()
      .max(4_096)
      .regex(/^[ -~]*$/, { error: 'use printable ASCII' })
      .optional()
      .describe(`The Authorization header. ${SECRET} Empty removes it.`),
  }),
  z.strictObject({
    kind: z.literal('email'),
    host: z.union([z.hostname(), z.ipv6()], { error: 'use a host name or an IP address' }),
    port: z.int().min(1).max(65_535).default(587),
    security: z.enum(MAIL_SECURITIES).default('starttls'),
    user: plainText.trim().min(1).max(254).optional(),
    password: plainText.max(1_024).optional().describe(SECRET),
    from: mailAddress,
    to: z.array(mailAddress).min(1).max(MAX_RECIPIENTS),
  }),
])
export type ChannelTarget = z.output<typeof target>

const locale = z.enum(['en', 'zh'])
const channelSettings = z.strictObject({
  name: displayName,
  locale: locale.default('en').describe('The language of its alerts.'),
  target,
})

const channel = z.object({
  id,
  name: z.string(),
  locale,
  target: target.describe('Without its secrets.'),
  secretNames: z.array(z.string()).describe('The secrets that are set.'),
  server: z.string().describe('The host that it sends to.'),
})
export type AlertChannel = z.output<typeof channel>

const deadline = z.strictObject({
  time: z.iso.time({ precision: -1 }).describe('HH:MM. A job is late if it has not succeeded since midnight.'),
  timeZone: z.string().refine(isTimeZone, { error: 'use a zone name such as UTC or Asia/Shanghai' }),
  weekdays: z.array(z.int().min(1).max(7)).min(1).max(7).default(EVERY_DAY).describe('1 is Monday.'),
})
export type Deadline = z.output<typeof deadline>

const ruleSettings = z
  .strictObject({
    channelId: id,
    jobId: id.nullable().default(null).describe('Null is every job.'),
    events: z.array(z.enum(ALERT_EVENTS)).min(1).max(ALERT_EVENTS.length),
    deadline: deadline.nullable().default(null).describe('For the event `late`.'),
  })
  .refine((rule) => rule.events.includes('late') === (rule.deadline !== null), {
    path: ['deadline'],
    error: 'give it with the event "late", and only then',
  })

const rule = z.object({ id, ...ruleSettings.shape, jobName: z.string().nullable(), channelName: z.string() })
export type AlertRule = z.output<typeof rule>

const delivery = z.object({
  id,
  channelName: z.string(),
  event: z.enum([...ALERT_EVENTS, 'test']),
  title: localized,
  jobId: id.nullable(),
  runId: id.nullable(),
  status: z.enum(DELIVERY_STATUSES),
  attempts: z.int(),
  error: problem.nullable().describe('Why its last attempt failed.'),
  createdAt: time,
})
export type AlertDelivery = z.output<typeof delivery>

export const alertOperations = {
  listAlertChannels: {
    method: 'GET',
    path: '/alert-channels',
    summary: 'List the places that alerts can go to',
    response: z.array(channel),
  },
  createAlertChannel: {
    method: 'POST',
    path: '/alert-channels',
    summary: 'Add a WeCom robot, a webhook or a list of email addresses',
    body: channelSettings,
    response: channel,
  },
  updateAlertChannel: {
    method: 'PUT',
    path: '/alert-channels/{id}',
    summary: 'Change a channel; a saved secret never follows it to another server',
    params: byId,
    body: channelSettings,
    response: channel,
  },
  deleteAlertChannel: {
    method: 'DELETE',
    path: '/alert-channels/{id}',
    summary: 'Delete a channel with its rules and deliveries',
    params: byId,
    response: done,
  },
  testAlertChannel: {
    method: 'POST',
    path: '/alert-channels/{id}/test',
    summary: 'Have a worker send a test alert, and wait for the outcome',
    params: byId,
    response: done,
  },
  listAlertRules: { method: 'GET', path: '/alert-rules', summary: 'List alert rules', response: z.array(rule) },
  createAlertRule: {
    method: 'POST',
    path: '/alert-rules',
    summary: 'Send some events of one job, or of all, to a channel',
    body: ruleSettings,
    response: rule,
  },
  updateAlertRule: {
    method: 'PUT',
    path: '/alert-rules/{id}',
    summary: 'Change an alert rule',
    params: byId,
    body: ruleSettings,
    response: rule,
  },
  deleteAlertRule: {
    method: 'DELETE',
    path: '/alert-rules/{id}',
    summary: 'Delete an alert rule',
    params: byId,
    response: done,
  },
  listAlertDeliveries: {
    method: 'GET',
    path: '/alert-deliveries',
    summary: 'List the alerts that were sent, wait or could not be delivered, newest first',
    query: z.strictObject({
      status: z.enum(DELIVERY_STATUSES).optional(),
      limit: counterInUrl.min(1).max(500).default(200),
    }),
    response: z.array(delivery),
  },
  resendAlert: {
    method: 'POST',
    path: '/alert-deliveries/{id}/resend',
    summary: 'Try again to deliver an alert that was given up',
    params: byId,
    response: done,
  },
} as const satisfies Operations
