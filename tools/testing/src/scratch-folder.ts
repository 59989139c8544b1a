import { randomBytes } from 'node:crypto'
import { mkdir, mkdtemp, readdir, readFile, realpath, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { curl, HOST, PASSWORD, rpcPort, run, runForBytes, signedCurl, USER, type Server } from '@penstock/servers'
import { runningServer } from './servers.ts'

export type Store = 'local' | 'hdfs' | 's3'

/** An empty folder, and a way to its files that shares no code with Penstock. Names are relative to it. */
export interface ScratchFolder {
  /** As the command line takes it. That of S3 already has a query. */
  readonly url: string
  /** Within its store. In S3 the first name is the bucket. */
  readonly path: string
  /** As Hive takes it. */
  readonly location: string
  readonly connection: { readonly connector: 'file' | 'hdfs' | 's3'; readonly options: Record<string, string> }
  readonly put: (name: string, content: string | Uint8Array) => Promise<void>
  readonly get: (name: string) => Promise<Buffer>
  /** Every file at any depth, hidden ones too, sorted. */
  readonly list: () => Promise<string[]>
  readonly drop: () => Promise<void>
}

export async function scratchFolder(store: Store): Promise<ScratchFolder> {
  if (store === 'local') return localFolder(await realpath(await mkdtemp(join(tmpdir(), 'penstock-scratch-'))))
  const name = `scratch_${randomBytes(6).toString('hex')}`
  return (store === 'hdfs' ? hdfsFolder : s3Folder)(await runningServer(store), name)
}

function localFolder(path: string): ScratchFolder {
  return {
    url: path,
    path,
    location: `file://${path}`,
    connection: { connector: 'file', options: { path } },
    async put(name, content) {
      await mkdir(dirname(join(path, name)), { recursive: true })
      await writeFile(join(path, name), content)
    },
    get: (name) => readFile(join(path, name)),
    list: async () =>
      (await readdir(path, { recursive: true, withFileTypes: true }))
        .filter((entry) => entry.isFile())
        .map((entry) => relative(path, join(entry.parentPath, entry.name)))
        .toSorted(),
    drop: () => rm(path, { recursive: true, force: true }),
  }
}

/** Every byte but letters, digits and `/._~-`, since curl signs an address as it is given. */
function escaped(path: string): string {
  return path.replace(/[^\w/.~-]/gu, (character) =>
    Buffer.from(character).toString('hex').replace(/../g, '%$&').toUpperCase(),
  )
}

const UPLOAD = ['-XPUT', '--header', 'content-type: application/octet-stream', '--data-binary', '@-']

async function hdfsFolder(server: Server, folder: string): Promise<ScratchFolder> {
  const nameNodes = `${HOST}:${server.place.port}`
  const at = (name: string, op: string): string =>
    `http://${nameNodes}/webhdfs/v1/${folder}/${escaped(name)}?user.name=${USER}&op=${op}`
  async function walk(prefix: string): Promise<string[]> {
    const reply = (await (await fetch(at(prefix, 'LISTSTATUS'))).json()) as {
      FileStatuses?: { FileStatus: { pathSuffix: string; type: string }[] }
    }
    const found = (reply.FileStatuses?.FileStatus ?? []).map(async ({ pathSuffix, type }) =>
      type === 'FILE' ? prefix + pathSuffix : walk(`${prefix}${pathSuffix}/`),
    )
    return (await Promise.all(found)).flat()
  }
  await run(curl('-XPUT', at('', 'MKDIRS')))
  return {
    url: server.url(folder),
    path: `/${folder}`,
    location: `hdfs://${HOST}:${rpcPort(server.place)}/${folder}`,
    connection: { connector: 'hdfs', options: { nameNodes, hdfsUser: USER, path: `/${folder}` } },
    put: async (name, input) => void (await run(curl('-L', ...UPLOAD, at(name, 'CREATE&overwrite=true')), { input })),
    get: (name) => runForBytes(curl('-L', at(name, 'OPEN'))),
    list: async () => (await walk('')).toSorted(),
    drop: async () => void (await run(curl('-XDELETE', at('', 'DELETE&recursive=true')))),
  }
}

const XML_ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" }

function s3Folder(server: Server, folder: string): ScratchFolder {
  const { port } = server.place
  const endpoint = `http://${HOST}:${port}`
  const path = `${server.kind.database}/${folder}`
  const at = (name: string): string => `${endpoint}/${path}/${escaped(name)}`
  async function list(): Promise<string[]> {
    const query = `list-type=2&max-keys=10000&prefix=${folder}%2F`
    const xml = await run(signedCurl(`${endpoint}/${server.kind.database}?${query}`))
    if (!xml.includes('<IsTruncated>false')) throw new Error(`${path} holds too many files to list.`)
    return Array.from(xml.matchAll(/<Key>[^</]*\/([^<]*[^</])<\/Key>/g), ([, key]) =>
      key!.replace(/&(#?)(\w+);/g, (_, numeric: string, name: string) =>
        numeric ? String.fromCodePoint(Number(`0${name}`)) : XML_ENTITIES[name]!,
      ),
    ).toSorted()
  }
  return {
    url: server.url(path),
    path: `/${path}`,
    location: `s3a://${path}`,
    connection: { connector: 's3', options: { endpoint, accessKey: USER, secretKey: PASSWORD, path } },
    put: async (name, input) => void (await run(signedCurl(...UPLOAD, at(name)), { input })),
    get: (name) => runForBytes(signedCurl(at(name))),
    list,
    // SeaweedFS's filer removes a tree in one call.
    drop: async () => void (await run(curl('-XDELETE', `http://${HOST}:${port + 6}/buckets/${path}?recursive=true`))),
  }
}
