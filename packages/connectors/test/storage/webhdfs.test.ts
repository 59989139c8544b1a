import type { IncomingMessage, ServerResponse } from 'node:http'
import { expect, test } from 'vitest'
import { forward, freePort, relay } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { counting, problem, problemOf, scratchStandIn, scratchStorage, whole, write } from './support.ts'

type Handler = (request: IncomingMessage, response: ServerResponse, pass: () => Promise<IncomingMessage>) => unknown

const passOn: Handler = async (_, response, pass) => relay(await pass(), response)

function raise(response: ServerResponse, status: number, exception: string): void {
  response.writeHead(status).end(JSON.stringify({ RemoteException: { exception, message: exception } }))
}

/** The real HDFS, and stand-ins to put before its NameNode or its DataNode. */
async function cluster() {
  const scratch = await scratchStorage('hdfs')
  const real = scratch.folder.connection.options.nameNodes!
  const nameNode = (handle: Handler) =>
    scratchStandIn((request, response) => handle(request, response, () => forward(request, Number(real.split(':')[1]))))
  /** Storage whose data goes to the given address. */
  async function redirectedTo(address: (realPort: number) => string) {
    const { host } = await nameNode(async (_, response, pass) => {
      const reply = await pass()
      reply.headers.location &&= reply.headers.location.replace(/127[\d.]+:(\d+)/, (_, port) => address(Number(port)))
      if (!reply.headers.location) delete reply.headers.location
      relay(reply, response)
    })
    return scratch.open({ nameNodes: host })
  }
  async function behindDataNode(handle: Handler) {
    let port = 0
    const { host } = await scratchStandIn((request, response) =>
      handle(request, response, () => forward(request, port)),
    )
    return redirectedTo((realPort) => ((port = realPort), host))
  }
  return { ...scratch, real, nameNode, redirectedTo, behindDataNode }
}

/** Lets the first such request take effect, and hangs up in place of its answer. */
function losingFirstAnswer(operation: string): Handler {
  let isLost = false
  return async (request, response, pass) => {
    const reply = await pass()
    if (isLost || !request.url!.includes(`op=${operation}`)) return relay(reply, response)
    isLost = true
    response.destroy()
  }
}

describeWith(['hdfs'], 'WebHDFS', () => {
  test('finds the active NameNode, stays with it, and follows a fail-over', async () => {
    const { open, folder, at, nameNode } = await cluster()
    let refusalsLeft = Infinity
    const second = await nameNode((request, response, pass) =>
      refusalsLeft-- > 0 ? raise(response, 403, 'StandbyException') : passOn(request, response, pass),
    )
    const first = await nameNode(passOn)
    const storage = open({ nameNodes: `127.0.0.1:${await freePort()}, ${second.host},http://${first.host}/` })
    await write(storage, at('a'), 'a')
    await storage.move(at('a'), at('b'))
    expect(second.requests).toHaveLength(1)
    await first.close()
    expect(await problemOf(storage.stat(at('b')))).toMatchObject({ code: 'transient' })
    refusalsLeft = 2
    await storage.move(at('b'), at('c'))
    expect(await folder.list()).toEqual(['c'])
  })

  test('knows a move or a creation whose answer was lost for its own', async () => {
    const { open, folder, at, nameNode, behindDataNode } = await cluster()
    const losing = async () => open({ nameNodes: (await nameNode(losingFirstAnswer('RENAME'))).host })
    await folder.put('a', 'a')
    expect(await (await losing()).move(at('a'), at('b'))).toBe(true)
    expect(await (await losing()).createIfAbsent(at('c'), Buffer.from('c'))).toBe(true)
    const storage = await behindDataNode(losingFirstAnswer('CREATE'))
    await storage.read(at('b'), 0, 1)
    expect(await storage.createIfAbsent(at('d'), Buffer.from('d'))).toBe(true)
    expect(await folder.list()).toEqual(['b', 'c', 'd'])
    expect((await Promise.all(['b', 'c', 'd'].map(folder.get))).join('')).toBe('acd')
  })

  test('goes on with a read that broke off, unless the file has changed', async () => {
    const { folder, at, behindDataNode } = await cluster()
    const bytes = counting(1 << 20)
    await folder.put('f', bytes)
    let meanwhile = async (): Promise<void> => {}
    const storage = await behindDataNode(async (request, response, pass) => {
      if (!request.url!.includes('offset=0')) return meanwhile().then(() => passOn(request, response, pass))
      response.writeHead(200, { 'content-length': bytes.length }).write(bytes.subarray(0, 1000))
      response.socket!.end()
    })
    expect((await whole(storage.stream(at('f')))).equals(bytes)).toBe(true)
    meanwhile = () => folder.put('f', Buffer.alloc(bytes.length))
    expect(await problemOf(whole(storage.stream(at('f'))))).toMatchObject(problem('transient', 'was replaced'))
  })

  test('fails an upload that broke off', async () => {
    const { at, behindDataNode } = await cluster()
    const storage = await behindDataNode((request, response) => request.once('data', () => response.destroy()))
    expect(await problemOf(write(storage, at('f'), counting(4 << 20)))).toMatchObject({ code: 'transient' })
  })

  test('lists a folder on a Hadoop that has no pages', async () => {
    const { open, folder, at, nameNode } = await cluster()
    const { host } = await nameNode((request, response, pass) =>
      request.url!.includes('_BATCH')
        ? raise(response, 400, 'IllegalArgumentException')
        : passOn(request, response, pass),
    )
    await folder.put('f', '')
    expect(await open({ nameNodes: host }).list(folder.path)).toMatchObject({ files: [{ path: at('f') }] })
  })

  test('says what is wrong: the right, the name, the quota, the port or the DataNode', async () => {
    const { storage, open, folder, at, real, redirectedTo } = await cluster()
    for (const content of ['small', counting(8 << 20)]) {
      const denied = write(open({ hdfsUser: 'stranger' }), at('f'), content)
      expect(await problemOf(denied)).toMatchObject(problem('denied', `hdfs://${real}${at('f')}: Permission denied`))
    }
    expect(await problemOf(write(storage, at('a:b')))).toMatchObject(problem('invalid', at('a:b')))
    await folder.put('d/f', '')
    for (const name of ['d', 'd/f/under']) {
      expect(await problemOf(write(storage, at(name)))).toMatchObject(problem('invalid', 'a folder is needed'))
    }
    const rpc = open({ nameNodes: new URL(folder.location).host })
    expect(await problemOf(rpc.list('/'))).toMatchObject(problem('server', 'does not answer as WebHDFS', 'HTTP port'))
    const closed = `127.0.0.1:${await freePort()}`
    const cutOff = await redirectedTo(() => closed)
    expect(await problemOf(write(cutOff, at('f')))).toMatchObject(problem('unreachable', closed, 'each DataNode'))
    await fetch(`http://${real}/webhdfs/v1${folder.path}?op=SETQUOTA&storagespacequota=1`, { method: 'PUT' })
    for (const content of ['small', counting(16 << 20)]) {
      expect(await problemOf(write(storage, at('f'), content))).toMatchObject(problem('server', 'quota is full'))
    }
  })
})
