import { say, type Manifest } from '@penstock/core'
import { showMessage } from './browser/compose.ts'
import { connectionOptions, messageOptions } from './options.ts'

const OWN_PARAMETERS = new Set(['key', 'debug'])
const NO_TABLE = say('Messages can only be added to a group. Use append.', '只能向群里追加消息，请使用追加模式。')

export const wecomManifest: Manifest = {
  id: 'wecom',
  title: 'WeCom',
  urlSchemes: ['wecom'],
  recognizes: ({ protocol, pathname }) => /^https?:$/.test(protocol) && pathname.endsWith('/cgi-bin/webhook/send'),
  options: connectionOptions,
  fromUrl(given) {
    const url = new URL(given.href.replace(/^wecom:/, 'https:'))
    // Any other is taken as an option, so that one which is misspelt is refused and not passed over.
    const settings = [...url.searchParams].filter(([name, value]) => value !== '' && !OWN_PARAMETERS.has(name))
    for (const [name] of settings) url.searchParams.delete(name)
    return { ...Object.fromEntries(settings.map(([name, value]) => [name, Number(value)])), url: url.href }
  },
  levels: [],
  names: { maxLength: Infinity, unit: 'characters' },
  sink: {
    modes: ['append'],
    whyNot: { overwrite: NO_TABLE, upsert: NO_TABLE, 'require-empty': NO_TABLE },
    options: messageOptions,
    messages: { show: showMessage },
    guarantee: say(
      'At least once. After a failure, only a message that was on its way can come twice.',
      '至少一次。失败后重新运行时，只有当时正在发送的消息可能重复。',
    ),
    commonTypes: [],
  },
}
