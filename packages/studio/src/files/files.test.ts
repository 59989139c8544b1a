import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { pathOf } from '../api/client.ts'
import { readSettings } from '../settings.ts'
import { refusalOf } from '../testing/client.ts'
import { ORIGIN, testStudio, type TestStudio } from '../testing/test-studio.ts'

const MIB = 2 ** 20

test('the roots are the data folder’s files, unless they are listed', () => {
  const base = { DATABASE_URL: 'postgres://', PENSTOCK_SECRET_KEY: 'k'.repeat(32), PENSTOCK_DATA_DIR: '/data' }
  expect(readSettings(base).fileAccess).toEqual({ roots: ['/data/files'], denied: ['/data'] })
  expect(readSettings({ ...base, PENSTOCK_FILE_ROOTS: ['/a', '/b'].join(delimiter) }).fileAccess).toEqual({
    roots: ['/a', '/b'],
    denied: ['/data'],
  })
  expect(() => readSettings({ ...base, PENSTOCK_FILE_ROOTS: 'relative' })).toThrow('absolute folders')
})

describeWith(['postgres'], 'local files', () => {
  let app: TestStudio
  let top: string
  let root: string
  let connections = 0

  beforeAll(async () => {
    top = mkdtempSync(join(tmpdir(), 'penstock-files-'))
    root = join(top, 'data', 'files')
    app = await testStudio({ environment: { PENSTOCK_DATA_DIR: join(top, 'data'), PENSTOCK_MAX_UPLOAD_MB: '1' } })
    writeFileSync(join(top, 'data', 'private.txt'), 'private')
  })
  afterAll(async () => {
    await app[Symbol.asyncDispose]()
    rmSync(top, { recursive: true })
  })

  async function connectTo(path: string) {
    const { client, jar } = app
    const { id } = await client.createConnection({
      body: { name: `Files ${++connections}`, connector: 'file', options: { path } },
    })
    const params = { id }
    const url = (name: string, folder?: string) => ORIGIN + pathOf('downloadFile', { params, query: { name, folder } })
    return {
      list: (folder?: string) => client.listFiles({ params, query: { folder } }),
      upload: (
        name: string,
        bytes: string | Uint8Array<ArrayBuffer>,
        query: { folder?: string; ifExists?: 'replace' } = {},
      ) => client.uploadFile({ params, query: { name, ...query }, file: new Blob([bytes]) }),
      stream: (name: string, body: ReadableStream, headers = {}) =>
        jar.fetch(url(name), { method: 'PUT', body, headers, duplex: 'half' }),
      download: (name: string, folder?: string) => jar.fetch(url(name, folder)),
      remove: (name: string, folder?: string) => client.deleteFile({ params, query: { name, folder } }),
    }
  }

  test('are uploaded, listed, downloaded and deleted, byte for byte', async () => {
    const files = await connectTo('round-trip')
    const name = `订单 "1"; it's 100%.html`
    const bytes = Uint8Array.from({ length: 200_000 }, (_, index) => index * 7)
    expect(await files.list()).toEqual({ folders: [], files: [], more: false, maxUploadBytes: MIB })
    await files.upload(name, bytes, { folder: 'in/2024' })
    await files.upload('empty.csv', '')

    expect(readFileSync(join(root, 'round-trip/in/2024', name)).equals(bytes)).toBe(true)
    expect(await files.list()).toMatchObject({ folders: ['in'], files: [{ name: 'empty.csv', size: 0 }] })
    const response = await files.download(name, 'in/2024')
    expect(Buffer.from(await response.arrayBuffer()).equals(bytes)).toBe(true)
    expect(Object.fromEntries(response.headers)).toMatchObject({
      'content-type': 'application/octet-stream',
      'x-content-type-options': 'nosniff',
      'content-disposition': `attachment; filename="__ _1__ it_s 100_.html"; filename*=UTF-8''%E8%AE%A2%E5%8D%95%20%221%22%3B%20it%27s%20100%25.html`,
    })
    expect(await (await files.download('empty.csv')).text()).toBe('')
    expect((await files.download('in')).status).toBe(404)

    expect((await refusalOf(files.remove('in'))).status).toBe(409)
    const description = join(root, 'round-trip/in/2024/.penstock-table.json')
    writeFileSync(description, '{}')
    expect((await refusalOf(files.remove('2024', 'in'))).status).toBe(409)
    expect(existsSync(description)).toBe(true)
    await files.remove(name, 'in/2024')
    await files.remove('2024', 'in')
    expect(readdirSync(join(root, 'round-trip/in'))).toEqual([])
    expect((await refusalOf(files.remove('gone.csv'))).status).toBe(404)
  })

  test('are replaced only when that is asked for, and of two that race one wins whole', async () => {
    const files = await connectTo('clashes')
    await files.upload('a.csv', 'first')
    expect((await refusalOf(files.upload('a.csv', 'second'))).status).toBe(409)
    expect(readFileSync(join(root, 'clashes/a.csv'), 'utf8')).toBe('first')
    await files.upload('a.csv', 'third', { ifExists: 'replace' })
    expect(readFileSync(join(root, 'clashes/a.csv'), 'utf8')).toBe('third')

    const slow = new TransformStream<Uint8Array, Uint8Array>()
    const writer = slow.writable.getWriter()
    const late = files.stream('b.csv', slow.readable)
    await writer.write(Buffer.from('late'))
    await expect.poll(() => readdirSync(join(root, 'clashes'))).toHaveLength(2)
    expect((await files.list()).files.map(({ name }) => name)).toEqual(['a.csv'])
    await files.upload('b.csv', 'early')
    await writer.close()
    expect((await late).status).toBe(409)
    expect(readFileSync(join(root, 'clashes/b.csv'), 'utf8')).toBe('early')
    expect(readdirSync(join(root, 'clashes'))).toEqual(['a.csv', 'b.csv'])
  })

  test('leave nothing behind when they are too large or break off', async () => {
    const files = await connectTo('failures')
    await files.upload('fits.bin', new Uint8Array(MIB))
    const abandoned = join(root, 'failures/.penstock-upload-1')
    writeFileSync(abandoned, '')
    utimesSync(abandoned, 0, 0)
    const endless = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(65_536)) })
    const broken = new ReadableStream({
      start: (stream) => stream.enqueue(new Uint8Array(10)),
      pull: (stream) => stream.error(new Error('reset')),
    })
    const replies = [
      await files.stream('endless.bin', endless),
      await files.stream('stated.bin', new Blob([]).stream(), { 'content-length': String(MIB + 1) }),
      await files.stream('broken.bin', broken),
      await files.stream('short.bin', new Blob(['abc']).stream(), { 'content-length': '4' }),
    ]
    expect(replies.map(({ status }) => status)).toEqual([413, 413, 400, 400])
    expect(readdirSync(join(root, 'failures'))).toEqual(['fits.bin'])
  })

  test.for(['', '..', '../a.csv', 'a/b.csv', 'a\\b.csv', '.hidden', '_penstock', 'a\nb', 'a\0', '长'.repeat(86)])(
    'cannot be called %j',
    async (name) => {
      const files = await connectTo('names')
      expect((await refusalOf(files.upload(name, 'x'))).status).toBe(400)
      expect((await files.download(name)).status).toBe(400)
      expect((await refusalOf(files.remove(name))).status).toBe(400)
      expect(existsSync(join(root, 'names'))).toBe(false)
    },
  )

  test('are out of reach beyond the roots, by path and by link', async () => {
    mkdirSync(join(root, 'links'))
    symlinkSync(join(top, 'data'), join(root, 'links/folder'))
    symlinkSync(join(top, 'data/private.txt'), join(root, 'links/file.txt'))
    for (const path of ['..', top, join(top, 'data'), 'links/folder']) {
      const files = await connectTo(path)
      const calls = [files.list(), files.upload('new.txt', 'x'), files.remove('private.txt')]
      expect((await Promise.all(calls.map(refusalOf))).map(({ status }) => status)).toEqual([403, 403, 403])
      expect((await files.download('private.txt')).status).toBe(403)
    }
    const files = await connectTo('links')
    expect(await files.list()).toMatchObject({ folders: [], files: [] })
    expect((await refusalOf(files.list('../..'))).status).toBe(400)
    expect((await files.download('file.txt')).status).toBe(403)
    expect((await files.download('private.txt', 'folder')).status).toBe(403)
    await files.upload('file.txt', 'over the link', { ifExists: 'replace' })
    expect(readFileSync(join(top, 'data/private.txt'), 'utf8')).toBe('private')
    expect(readdirSync(join(top, 'data'))).toEqual(['files', 'private.txt'])
  })

  test('belong only to connections on this disk', async () => {
    const options = { host: '127.0.0.1', user: 'unused' }
    const { id } = await app.client.createConnection({ body: { name: 'Database', connector: 'postgres', options } })
    expect((await refusalOf(app.client.listFiles({ params: { id } }))).status).toBe(400)
  })
})
