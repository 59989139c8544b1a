import { option, PenstockError, say, type ConnectionOptions } from '@penstock/core'
import * as z from 'zod'

const word = z.string().trim().min(1).max(255)
const pem = z.string().trim().min(1).max(100_000)

/** The options that every SQL server has. Each connector gives `port` its default. */
export const serverOptions = z.strictObject({
  host: option(word, { label: say('Host', '主机'), address: true }),
  port: z.int(),
  user: option(word, { label: say('User', '用户名') }),
  password: option(z.string().max(4_096).optional(), { label: say('Password', '密码'), secret: true }),
  database: option(word.optional(), {
    label: say('Default database', '默认库名称'),
    help: say('A job can choose another.', '作业中可以选择其他库。'),
  }),
  tls: option(z.enum(['prefer', 'verify', 'verify-ca', 'off']).default('prefer'), {
    label: say('Encryption (TLS)', '加密（TLS）'),
    choices: {
      prefer: say('When the server offers it', '服务器支持时启用'),
      verify: say('Required: verify certificate and host name', '必须启用：校验证书和主机名'),
      'verify-ca': say('Required: verify certificate only', '必须启用：仅校验证书'),
      off: say('Off', '关闭'),
    },
  }),
  tlsCa: option(pem.optional(), {
    label: say('CA certificate (PEM)', 'CA 证书（PEM）'),
    help: say('For a server whose certificate no public authority signed.', '用于证书不是由公共机构签发的服务器。'),
    multiline: true,
    advanced: true,
  }),
  tlsCert: option(pem.optional(), {
    label: say('Client certificate (PEM)', '客户端证书（PEM）'),
    multiline: true,
    advanced: true,
  }),
  tlsKey: option(pem.optional(), {
    label: say('Client key (PEM)', '客户端私钥（PEM）'),
    multiline: true,
    advanced: true,
    secret: true,
  }),
})

export type ServerOptions = z.output<typeof serverOptions>

export function portOption(usual: number): z.ZodDefault<z.ZodInt> {
  return option(z.int().min(1).max(65_535).default(usual), { label: say('Port', '端口'), address: true })
}

/** The spellings of libpq, the mysql client and JDBC. Asking for TLS always verifies. */
const TLS_MODES: Readonly<Record<string, ServerOptions['tls']>> = {
  disable: 'off',
  disabled: 'off',
  false: 'off',
  allow: 'prefer',
  preferred: 'prefer',
  true: 'verify',
  require: 'verify',
  required: 'verify',
  'verify-full': 'verify',
  'verify-identity': 'verify',
}

const OPTION_ALIASES: Readonly<Record<string, string>> = {
  ssl: 'tls',
  sslmode: 'tls',
  usessl: 'tls',
  tlsca: 'tlsCa',
  sslca: 'tlsCa',
  sslrootcert: 'tlsCa',
  tlscert: 'tlsCert',
  sslcert: 'tlsCert',
  tlskey: 'tlsKey',
  sslkey: 'tlsKey',
  currentschema: 'schema',
}

export function unescapeUrlPart(part: string): string | undefined {
  try {
    return decodeURIComponent(part) || undefined
  } catch {
    throw new PenstockError(
      'invalid',
      say('The URL holds a % that starts no escape.', 'URL 中的 % 不是有效的转义。'),
      say('Write it as %25.', '请写成 %25。'),
    )
  }
}

export function serverOptionsFromUrl(url: URL): ConnectionOptions {
  const options: Record<string, unknown> = {
    host: url.hostname.replace(/^\[|]$/g, '') || undefined,
    port: url.port ? Number(url.port) : undefined,
    user: unescapeUrlPart(url.username),
    password: unescapeUrlPart(url.password),
    database: unescapeUrlPart(url.pathname.slice(1)),
  }
  for (const [key, value] of url.searchParams) {
    const name = OPTION_ALIASES[key.toLowerCase().replace(/[-_]/g, '')] ?? key
    const mode = value.toLowerCase().replace('_', '-')
    options[name] = name === 'tls' ? (TLS_MODES[mode] ?? mode) : value
  }
  return options
}

export const SQL_GUARANTEE = say(
  'Each table lands whole or not at all, exactly once.',
  '每张表要么完整写入，要么保持不变，且只写入一次。',
)
