import { option, optionFields, say, type ConnectionOptions } from '@penstock/core'
import * as z from 'zod'
import { retryOptions } from '../http/options.ts'
import { unescapeUrlPart } from '../sql/options.ts'

/** They describe the connection or the body's framing, which Penstock sets. */
const OWN_HEADERS = /^(?:host|connection|content-length|transfer-encoding|accept-encoding|expect|upgrade|te|trailer)$/i
const HEADER_PREFIX = 'header.'

const headerName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]{1,128}$/, { error: 'use a name such as X-Api-Key' })
  .refine((name) => !OWN_HEADERS.test(name), { error: 'Penstock sets this header itself' })
const headerValue = z
  .string()
  .trim()
  .regex(/^[ -~]{0,16384}$/, { error: 'use one line of ASCII text' })

/** Lines of `Name: value`. */
export function headersIn(text: string): [name: string, value: string][] {
  const lines = text.split(/\r?\n/).filter((line) => line.trim() !== '')
  return lines.map((line) => [/^(.*?):/.exec(line)?.[1]!.trim() ?? '', line.slice(line.indexOf(':') + 1).trim()])
}

const headerLines = z
  .string()
  .max(65_535)
  .refine(
    (text) =>
      headersIn(text).every(([name, value]) => z.tuple([headerName, headerValue]).safeParse([name, value]).success),
    {
      error:
        'write each as "Name: value" on one line, in ASCII, and leave out those that frame a request, such as Host',
    },
  )

function isBaseUrl(text: string): boolean {
  const url = URL.canParse(text) ? new URL(text) : undefined
  return url !== undefined && /^https?:$/.test(url.protocol) && !url.username && !url.password && !/[?#]/.test(text)
}

export const connectionOptions = z
  .strictObject({
    url: option(
      z.string().trim().max(4_096).refine(isBaseUrl, {
        error: 'start with http:// or https://, and give any login or ?query in its own field',
      }),
      {
        label: say('Address', '地址'),
        help: say('Each table’s path is added to it.', '每张表的路径会拼接在该地址之后。'),
        example: 'https://api.example.com/v1',
        address: true,
      },
    ),
    token: option(headerValue.optional(), {
      label: say('Token', '令牌'),
      help: say('It is sent only to this address’s server.', '只会发送给该地址所在的服务器。'),
      secret: true,
    }),
    tokenAs: option(z.enum(['bearer', 'header', 'parameter', 'path']).default('bearer'), {
      label: say('Send the token as', '令牌发送方式'),
      choices: {
        bearer: say('Authorization: Bearer', 'Authorization: Bearer'),
        header: say('Another header', '其他请求头'),
        parameter: say('A URL parameter', 'URL 参数'),
        path: say('The end of the address', '地址的末段'),
      },
    }),
    tokenName: option(headerName.optional(), {
      label: say('Header or parameter name', '令牌名称'),
      example: 'X-Api-Key',
      when: { option: 'tokenAs', is: ['header', 'parameter'] },
    }),
    user: option(
      z
        .string()
        .trim()
        .min(1)
        .max(255)
        .regex(/^[^:]*$/, { error: 'leave out the colon' })
        .optional(),
      {
        label: say('User (Basic login)', '用户名（Basic 认证）'),
        advanced: true,
      },
    ),
    password: option(z.string().max(4_096).optional(), {
      label: say('Password', '密码'),
      secret: true,
      advanced: true,
    }),
    headers: option(headerLines.optional(), {
      label: say('Headers', '请求头'),
      help: say('One on each line. They are kept secret.', '每行一个，按机密信息保存。'),
      example: 'X-Tenant: acme',
      multiline: true,
      secret: true,
      advanced: true,
    }),
    urlParameters: option(z.string().trim().max(8_192).optional(), {
      label: say('URL parameters', 'URL 参数'),
      help: say('For every request. They are kept secret.', '用于每个请求，按机密信息保存。'),
      example: 'appid=12&key=abc',
      address: true,
      secret: true,
      advanced: true,
    }),
    ...retryOptions(3),
  })
  .refine(({ token, tokenAs, tokenName }) => !token || tokenName || tokenAs === 'bearer' || tokenAs === 'path', {
    path: ['tokenName'],
    error: 'name the header or parameter that carries the token',
  })
  .refine(({ token, tokenAs, user }) => !(token && tokenAs === 'bearer' && user), {
    path: ['user'],
    error: 'give a user or a bearer token, not both',
  })

export type HttpOptions = z.output<typeof connectionOptions>

export function fromUrl(url: URL): ConnectionOptions {
  const settings = [...new URLSearchParams(url.hash.slice(1))]
  const headers = settings.filter(([key]) => key.startsWith(HEADER_PREFIX))
  const isNumber = (key: string): boolean =>
    optionFields({ options: connectionOptions }).some((field) => field.name === key && field.input === 'number')
  // A line break in a value must be refused, not taken for the start of another header.
  const lines = headers.map(([key, text]) => `${key.slice(HEADER_PREFIX.length)}: ${text}`.replace(/[\r\n]/g, '\0'))
  const own = settings.filter((setting) => !headers.includes(setting))
  return {
    ...Object.fromEntries(own.map(([key, text]) => [key, isNumber(key) ? Number(text) : text])),
    url: url.origin + url.pathname,
    ...(url.username && { user: unescapeUrlPart(url.username) }),
    ...(url.password && { password: unescapeUrlPart(url.password) }),
    ...(url.search && { urlParameters: url.search.slice(1) }),
    ...(lines.length > 0 && { headers: lines.join('\n') }),
  }
}
