import { hash } from 'node:crypto'
import { messageSink, parseOrThrow, PenstockError, say } from '@penstock/core'
import type { Catalog, OpenEndpoint, Probe } from '@penstock/core'
import pLimit from 'p-limit'
import { Api } from './api.ts'
import { httpManifest } from './manifest.ts'
import { statusError } from './refusals.ts'
import { ownTableName } from './requests.ts'
import { HttpMessenger } from './sink.ts'
import { HttpSource } from './source.ts'

const TABLES_AT_ONCE = 4
const NOT_IMPLEMENTED = 501

/** HEAD sets off no webhook. Many APIs serve nothing at their address itself, so only a few statuses are failures. */
async function probe(api: Api, user = ''): Promise<Probe> {
  const started = performance.now()
  const answer = await api.call({ method: 'HEAD', url: api.base })
  const { status, headers } = answer
  if (status === 401 || (status >= 500 && status !== NOT_IMPLEMENTED))
    throw statusError(api, answer, say('the test', '测试请求'))
  const encrypted = api.base.protocol === 'https:'
  const server = `${api.quote(headers.server?.toString() ?? '').slice(0, 40)} (HTTP ${status})`.replace(
    /^ \((.*)\)$/,
    '$1',
  )
  return { server, user, encrypted, verified: encrypted, milliseconds: Math.round(performance.now() - started) }
}

export const openEndpoint: OpenEndpoint = (given, _namespace, context) => {
  const options = parseOrThrow(httpManifest.options, given)
  const closing = new AbortController()
  const signal = AbortSignal.any([context.signal, closing.signal])
  const api = new Api(options, { ...context, signal })
  const ownName = ownTableName(options.url)
  const source = new HttpSource(api, ownName, signal)
  const catalog: Catalog = {
    probe: () => probe(api, options.user),
    listNamespaces: async () => [],
    listTables: async (purpose) => (purpose?.side === 'sink' ? [] : [{ name: ownName, kind: 'table' }]),
    describeTables: async (names, purpose) =>
      purpose?.side === 'sink'
        ? []
        : pLimit(TABLES_AT_ONCE).map(names, (name) => source.describe(name, purpose?.optionsOf(name) ?? {})),
    async describeQuery() {
      throw new PenstockError('invalid', say('HTTP cannot run queries.', 'HTTP 不支持自定义查询。'))
    },
  }
  // The path and query tell one resource from another, and either may hold a key.
  const resource = hash('sha256', JSON.stringify([api.base.href, options.urlParameters])).slice(0, 12)
  return {
    address: `${api.base.origin}#${resource}`,
    label: api.base.host,
    catalog,
    source,
    sink: messageSink('http', (mailing) => new HttpMessenger(api, mailing)),
    async close() {
      closing.abort()
      api.client.close()
    },
  }
}
