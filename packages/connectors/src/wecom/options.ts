import { option, say } from '@penstock/core'
import * as z from 'zod'
import { retryOptions } from '../http/options.ts'
import { MESSAGES_PER_MINUTE } from './browser/limits.ts'

const WECOM_HOST = 'qyapi.weixin.qq.com'
const MAX_MENTIONS = 100
/** Leaves most of a message for its rows. */
const MAX_TITLE_CHARACTERS = 200

function isWebhook(text: string): boolean {
  const url = URL.parse(text)
  if (!url?.searchParams.get('key') || url.username || url.password) return false
  return url.protocol === 'https:' || (url.protocol === 'http:' && url.hostname !== WECOM_HOST)
}

export const connectionOptions = z.strictObject({
  url: option(
    z
      .string()
      .trim()
      .max(2_048)
      .refine(isWebhook, { error: `use the robot’s whole address: https://${WECOM_HOST}/cgi-bin/webhook/send?key=…` }),
    {
      label: say('Webhook URL', 'Webhook 地址'),
      help: say(
        'Copy it from the robot’s page in the group’s settings. Its key lets anyone post, so it is kept like a password.',
        '请从群设置中的机器人详情页复制。任何人拿到其中的 key 都能发消息，因此它会像密码一样保存。',
      ),
      secret: true,
    },
  ),
  messagesPerMinute: option(z.int().min(1).max(MESSAGES_PER_MINUTE).default(MESSAGES_PER_MINUTE), {
    label: say('Messages a minute', '每分钟消息数'),
    help: say(
      'Over all jobs. WeCom allows 20; choose fewer if other programs use this robot.',
      '所有作业合计。企业微信的上限为 20；如果其他程序也使用此机器人，请调低。',
    ),
    advanced: true,
  }),
  ...retryOptions(0),
})

/** A phone number in YAML is a number unless it is quoted. */
const member = z.union([z.string().trim().min(1).max(64), z.int().transform(String)])
const members = z.array(member).max(MAX_MENTIONS).optional()

export const messageOptions = z.strictObject({
  title: option(z.string().trim().min(1).max(MAX_TITLE_CHARACTERS).optional(), {
    label: say('First line', '标题行'),
    help: say(
      'Optional. {{count}} is the number of rows in the message, and {{table}} their table.',
      '可选。{{count}} 表示本条消息中的行数，{{table}} 表示表名。',
    ),
  }),
  template: option(z.string().trim().min(1).max(4_096).optional(), {
    label: say('Text of each row', '每行的内容'),
    help: say(
      'Write {{field}} for a value. Left empty, it is one “field: value” line for each field.',
      '用 {{字段名}} 表示字段值。留空时，每个字段占一行，格式为“字段名: 字段值”。',
    ),
    multiline: true,
  }),
  mentionedList: option(members, {
    label: say('Mention by user ID', '按用户 ID 提醒'),
    help: say('@all mentions everyone.', '@all 表示提醒所有人。'),
  }),
  mentionedMobileList: option(members, {
    label: say('Mention by mobile number', '按手机号提醒'),
    help: say('For members whose user ID you do not know.', '用于不知道用户 ID 的成员。'),
  }),
  rowsPerMessage: option(z.int().min(1).max(1_000).default(1), {
    label: say('Rows in one message, at most', '每条消息最多包含的行数'),
    help: say(
      'More than 1 makes a digest. A robot takes only 20 messages a minute.',
      '大于 1 时合并发送。每个机器人每分钟只能发送 20 条消息。',
    ),
  }),
  multiTableSinkReplica: option(z.int().min(1).max(MESSAGES_PER_MINUTE).default(1), {
    label: say('Writers for each table', '每张表的写入器数'),
    help: say('With more than 1, messages may arrive out of order.', '大于 1 时，消息可能乱序到达。'),
    advanced: true,
  }),
})

export type RobotOptions = z.output<typeof connectionOptions>
export type MessageOptions = z.output<typeof messageOptions>
