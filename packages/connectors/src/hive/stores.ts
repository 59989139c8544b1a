// From the locations that Hive names to the stores that hold them.
import { hasCode, PenstockError, say, type ConnectorContext } from '@penstock/core'
import type { Location } from '../file-tables/host.ts'
import { confine } from '../storage/confine.ts'
import { LocalStorage } from '../storage/local.ts'
import type { WebHdfsOptions } from '../storage/options.ts'
import { S3Storage } from '../storage/s3.ts'
import type { Storage } from '../storage/storage.ts'
import { WebHdfsStorage } from '../storage/webhdfs.ts'
import type { HiveOptions } from './manifest.ts'

export const LOCAL = 'file:'
export const S3 = 's3:'
const WEBHDFS_PORT = 9_870
const NEVER = new AbortController().signal

/** Hadoop's paths look like URLs, but a `%` in one is only itself. */
export function locationOf(url: string): Location {
  const [, scheme = 'file', authority = '', rest = ''] =
    /^(?:([a-z][\w+.-]*):)?(?:\/\/(?:[^/]*@)?([^/]*))?(.*)$/is.exec(url)!
  const path = rest.replace(/\/+$/, '')
  if (/^s3[an]?$/i.test(scheme)) return { store: S3, path: `/${authority}${path}` }
  return { store: scheme === 'file' ? LOCAL : `${scheme.toLowerCase()}://${authority}`, path: path || '/' }
}

export function isHdfs(store: string): boolean {
  return /^(?:web)?hdfs:/.test(store)
}

/** An `hdfs:` location has the port of Hadoop's own protocol, which is not that of WebHDFS. */
export function webHdfsOf(store: string, { nameNodes, hdfsUser, user }: HiveOptions): WebHdfsOptions {
  const authority = store.slice(store.indexOf('//') + 2)
  const usual = store.startsWith('webhdfs:') ? authority : `${authority.replace(/:\d+$/, '')}:${WEBHDFS_PORT}`
  return { nameNodes: nameNodes ?? usual, hdfsUser: hdfsUser ?? user }
}

export class Stores {
  private readonly options: HiveOptions
  private readonly context: ConnectorContext
  private readonly opened = new Map<string, Storage>()

  constructor(options: HiveOptions, context: ConnectorContext) {
    this.options = options
    this.context = context
  }

  storageOf(store: string, stoppable = true): Storage {
    const key = `${store} ${stoppable}`
    if (!this.opened.has(key)) this.opened.set(key, this.open(store, stoppable ? this.context.signal : NEVER))
    return this.opened.get(key)!
  }

  /** As a file connection to the same place would name it. */
  urlOf({ store, path }: Location): string {
    return this.refusal(store) ? `${store === S3 ? 's3:/' : store}${path}` : this.storageOf(store).urlOf(path)
  }

  /** Why this connection cannot use a location, as far as that is known without going there. */
  async obstacle({ store, path }: Location): Promise<PenstockError | undefined> {
    if (store !== LOCAL) return this.refusal(store)
    const isDenied = await confine(path, this.context.fileAccess).then(
      () => false,
      (error: unknown) => hasCode(error, 'denied') || Promise.reject(error),
    )
    if (!isDenied) return undefined
    return new PenstockError(
      'denied',
      say(
        `Hive keeps the table in ${path}, which is outside the folders that the studio may use.`,
        `Hive 将该表保存在 ${path}，该目录不在 Penstock 允许使用的目录内。`,
      ),
      say(
        'Have an administrator add Hive’s warehouse folder to PENSTOCK_FILE_ROOTS, and restart the studio and its workers.',
        '请管理员将 Hive 的仓库目录加入 PENSTOCK_FILE_ROOTS，然后重启 Penstock 及其 Worker。',
      ),
    )
  }

  async close(): Promise<void> {
    await Promise.all([...this.opened.values()].map((storage) => storage.close()))
  }

  private refusal(store: string): PenstockError | undefined {
    const { endpoint, accessKey } = this.options
    if (store === LOCAL || isHdfs(store) || (store === S3 && (endpoint ?? accessKey))) return undefined
    if (store === S3) {
      return new PenstockError(
        'invalid',
        say('The table is in S3, and this connection has no keys for it.', '该表位于 S3，而此连接没有配置 S3 密钥。'),
        say(
          'Give the connection an access key and a secret key, and an endpoint unless it is AWS.',
          '请为此连接填写访问密钥 ID 和访问密钥；如果不是 AWS，还需填写服务地址。',
        ),
      )
    }
    return new PenstockError(
      'invalid',
      say(`The table is in ${store}, which Penstock cannot reach.`, `该表位于 ${store}，Penstock 无法访问这类存储。`),
      say('Use a table whose location is in HDFS, in S3 or on a local disk.', '请使用位于 HDFS、S3 或本地磁盘上的表。'),
    )
  }

  private open(store: string, signal: AbortSignal): Storage {
    const refusal = this.refusal(store)
    if (refusal) throw refusal
    const context = { signal, fileAccess: this.context.fileAccess }
    if (store === LOCAL) return new LocalStorage(context)
    return store === S3
      ? new S3Storage(this.options, context)
      : new WebHdfsStorage(webHdfsOf(store, this.options), context)
  }
}
