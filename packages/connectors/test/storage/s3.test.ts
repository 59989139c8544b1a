import type { IncomingMessage, ServerResponse } from 'node:http'
import { expect, test } from 'vitest'
import { run, signedCurl } from '@penstock/servers'
import { forward, relay } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { objectAddress, s3Endpoint } from '../../src/storage/s3-address.ts'
import { counting, problem, problemOf, scratchStandIn, scratchStorage, write } from './support.ts'

type Fault = (response: ServerResponse, pass: () => Promise<IncomingMessage>) => unknown

const failing = (status: number, Code: string, more = ''): Fault => {
  return (response) => response.writeHead(status).end(`\n <Error><Code>${Code}</Code>${more}</Error>`)
}
const losingAnswer: Fault = (response, pass) => pass().then(() => response.destroy())

/** The real store behind a stand-in, at which each fault strikes the first request that its pattern fits. */
async function store(...faults: [RegExp, Fault][]) {
  const scratch = await scratchStorage('s3')
  const endpoint = scratch.folder.connection.options.endpoint!
  const front = await scratchStandIn(async (request, response) => {
    const pass = () => forward(request, Number(new URL(endpoint).port))
    const index = faults.findIndex(([pattern]) => pattern.test(`${request.method} ${request.url}`))
    return index < 0 ? relay(await pass(), response) : faults.splice(index, 1)[0]![1](response, pass)
  })
  async function unfinished(): Promise<number> {
    const [, bucket, prefix] = scratch.folder.path.split('/')
    return (await run(signedCurl(`${endpoint}/${bucket}?prefix=${prefix}&uploads=`))).split('<Upload>').length - 1
  }
  return { ...scratch, faults, front, unfinished, storage: scratch.open({ endpoint: `http://${front.host}` }) }
}

test.for([
  [undefined, 'eu-west-1', 'lake', 'https://lake.s3.eu-west-1.amazonaws.com/a%20b'],
  [undefined, 'cn-north-1', 'lake', 'https://lake.s3.cn-north-1.amazonaws.com.cn/a%20b'],
  [undefined, 'us-east-1', 'my.lake', 'https://s3.us-east-1.amazonaws.com/my.lake/a%20b'],
  [undefined, 'us-east-1', 'x@y#', 'https://s3.us-east-1.amazonaws.com/x%40y%23/a%20b'],
  ['oss-cn-hangzhou.aliyuncs.com', 'cn-hangzhou', 'lake', 'https://lake.oss-cn-hangzhou.aliyuncs.com/a%20b'],
  ['lake.cos.ap-beijing.myqcloud.com', 'ap-beijing', 'lake', 'https://lake.cos.ap-beijing.myqcloud.com/a%20b'],
  ['http://minio.test:9000/', 'us-east-1', 'lake', 'http://minio.test:9000/lake/a%20b'],
] as const)('the address for endpoint %s, region %s and bucket %s', ([endpoint, region, bucket, expected]) => {
  const { url, path } = objectAddress(s3Endpoint({ endpoint, region }), bucket, 'a b')
  expect(url.origin + path).toBe(expected)
})

test('a region cannot change the host', () => {
  expect(() => s3Endpoint({ region: 'x.test/' })).toThrow('not the name of a region')
})

describeWith(['s3'], 'S3', () => {
  const bytes = counting(6 << 20)

  test('leaves no unfinished upload after an abort, a stop, or the removal of its folder', async () => {
    const { storage, open, folder, stop, at, unfinished } = await store()
    const outputs = await Promise.all(['a', 'staging/b', 'staging-2/c'].map((name) => storage.create(at(name))))
    for (const output of outputs) await output.write(bytes)
    await expect.poll(unfinished).toBe(3)
    await outputs[0]!.abort()
    expect(await unfinished()).toBe(2)
    await open().remove(at('staging'))
    expect(await unfinished()).toBe(1)
    stop.abort()
    await outputs[2]!.abort()
    expect(await unfinished()).toBe(0)
    expect(await folder.list()).toEqual([])
  })

  test('gets past throttling, errors sent with status 200, and lost answers', async () => {
    const { storage, folder, at, faults } = await store(
      [/^PUT .*partNumber=1/, failing(503, 'SlowDown')],
      [/^POST .*uploadId/, failing(200, 'InternalError')],
      [/^POST .*uploadId/, losingAnswer],
      [/^PUT .*lock$/, failing(409, 'ConditionalRequestConflict')],
      [/^PUT .*lock$/, losingAnswer],
      [/^PUT .*moved$/, failing(200, 'InternalError')],
      [/^DELETE .*lock$/, losingAnswer],
    )
    await write(storage, at('big'), bytes)
    expect(await storage.createIfAbsent(at('lock'), Buffer.from('mine'))).toBe(true)
    expect(await storage.move(at('lock'), at('moved'))).toBe(true)
    expect(faults).toEqual([])
    expect(await folder.list()).toEqual(['big', 'moved'])
    expect((await folder.get('big')).equals(bytes)).toBe(true)
    expect(String(await folder.get('moved'))).toBe('mine')
  })

  test('keeps the source, and leaves no parts, when a copy fails with status 200', async () => {
    const denied = failing(200, 'AccessDenied')
    const { storage, folder, at, unfinished } = await store([/^PUT .*to$/, denied], [/^PUT .*partNumber=2/, denied])
    await folder.put('small', 'x')
    await folder.put('big', bytes)
    for (const name of ['small', 'big']) {
      expect(await problemOf(storage.move(at(name), at('to')))).toMatchObject(problem('denied', at('to')))
    }
    expect(await folder.list()).toEqual(['big', 'small'])
    expect(await unfinished()).toBe(0)
  })

  test('reads a listing as AWS encodes it', async () => {
    const key = '<Key>d/a+b%2B%E8%A5%BF</Key><Size>1</Size><LastModified>2024-01-01T00:00:00.000Z</LastModified>'
    const body = `<EncodingType>url</EncodingType><Contents>${key}<ETag>&quot;t&#34;</ETag></Contents>`
    const nameless = '<CommonPrefixes><Prefix>d//</Prefix></CommonPrefixes>'
    const { storage } = await store([
      /^GET/,
      (reply) => reply.end(`<ListBucketResult>${body}${nameless}</ListBucketResult>`),
    ])
    expect(await storage.list('/lake/d')).toEqual({
      files: [{ path: '/lake/d/a b+西', size: 1, version: '1-t', modified: Date.UTC(2024, 0, 1) }],
      folders: ['/lake/d//'],
    })
  })

  test('says what is wrong: the keys, the right, the bucket, the region or the server', async () => {
    const { storage, open, folder, at } = await store(
      [/^GET/, failing(400, 'AuthorizationHeaderMalformed', '<Region>eu-west-1</Region>')],
      [/^GET/, (response) => response.end('<html>private</html>')],
    )
    expect(await problemOf(storage.list(folder.path))).toMatchObject(problem('invalid', folder.path, 'eu-west-1'))
    expect(await problemOf(storage.list(folder.path))).toMatchObject(problem('server', 'does not answer as S3'))
    for (const keys of [{ secretKey: 'wrong' }, { accessKey: 'wrong' }]) {
      expect(await problemOf(open(keys).stat(at('f')))).toMatchObject(problem('login', at('f'), 'secret key'))
    }
    for (const keys of [{ accessKey: 'reader' }, { accessKey: undefined, secretKey: undefined }]) {
      expect(await problemOf(write(open(keys), at('f')))).toMatchObject(problem('denied', at('f')))
    }
    expect(() => open({ secretKey: undefined })).toThrow('Give both')
    expect(await problemOf(storage.makeFolder('/absent-bucket'))).toMatchObject(problem('not-found', 'bucket'))
    expect(await storage.list('/absent-bucket')).toBeUndefined()
    expect((await storage.list('/'))!.folders).toContain('/penstock')
  })
})
