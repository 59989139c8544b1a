import { once } from 'node:events'
import { createServer } from 'node:https'
import type { AddressInfo } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { certificateFiles } from '@penstock/servers'
import { freePort } from '@penstock/testing'
import { HttpClient, type HttpTiming } from '../../src/http/client.ts'
import { problem, problemOf, scratchStandIn } from './support.ts'

function client(timing: Partial<HttpTiming> = {}) {
  const stop = new AbortController()
  const http = new HttpClient('Test', stop.signal, { retryPauses: [1, 1], ...timing })
  onTestFinished(() => http.close())
  return { http, stop, get: (address: string) => http.send({ method: 'GET', url: new URL(address) }) }
}

test('uses one connection for requests in turn', async () => {
  const { host } = await scratchStandIn((request, response) => response.end(String(request.socket.remotePort)))
  const { get } = client()
  const port = await (await get(`http://${host}`)).text()
  expect(await (await get(`http://${host}`)).text()).toBe(port)
})

test('gives up at once on a server never reached, and tries again one that has answered', async () => {
  const { http, get } = client()
  const closed = `127.0.0.1:${await freePort()}`
  expect(await problemOf(http.retrying(() => get(`http://${closed}`)))).toMatchObject(problem('unreachable', closed))
  const server = await scratchStandIn((request, response) =>
    request.url === '/' ? response.end() : response.destroy(),
  )
  await (await get(`http://${server.host}`)).discard()
  expect(await problemOf(http.retrying(() => get(`http://${server.host}/x`)))).toMatchObject({ code: 'transient' })
  expect(server.requests).toEqual(['GET /', 'GET /x', 'GET /x', 'GET /x'])
})

test('limits the silence of the server, not that of the caller', async () => {
  const { host } = await scratchStandIn((request, response) => {
    if (request.url === '/body') response.write('a')
    if (request.url === '/') request.resume().once('end', () => response.end('whole'))
  })
  const { http, get } = client({ patience: 700 })
  async function slowUpload(): Promise<string> {
    const upload = http.open({ method: 'PUT', url: new URL(`http://${host}`) })
    await upload.write(Buffer.of(1))
    await sleep(900)
    return (await upload.end()).text()
  }
  const silent = [get(`http://${host}/head`), get(`http://${host}/body`).then((reply) => reply.text())]
  const silence = { message: { en: expect.stringContaining('no answer in 0.7 s') } }
  expect(await Promise.all([slowUpload(), ...silent.map(problemOf)])).toMatchObject(['whole', silence, silence])
})

test('refuses a reply that is cut short or too large', async () => {
  const { host } = await scratchStandIn((request, response) => {
    if (request.url === '/') response.end('12345')
    else response.writeHead(200, { 'content-length': 9 }).write('123', () => response.destroy())
  })
  const { get } = client()
  expect(await problemOf((await get(`http://${host}`)).bytes(4))).toMatchObject(problem('server', 'more than the 4'))
  expect(await problemOf((await get(`http://${host}/cut`)).text())).toMatchObject({ code: 'transient' })
})

test('stops a call in flight, and still lets a cleanup out', async () => {
  const { http, stop, get } = client()
  const { host } = await scratchStandIn((request, response) =>
    request.method === 'GET' ? stop.abort() : response.end(),
  )
  expect(await problemOf(get(`http://${host}`))).toMatchObject({ code: 'stopped' })
  expect(await http.send({ method: 'DELETE', url: new URL(`http://${host}`), isCleanup: true })).toMatchObject({
    status: 200,
  })
})

test('refuses a certificate that it cannot verify, and says when a server has no TLS', async () => {
  const files = await certificateFiles()
  const server = createServer({ cert: files['server.crt'], key: files['server.key'] }, (_, response) => response.end())
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  const plain = await scratchStandIn((_, response) => response.end())
  for (const host of [`127.0.0.1:${(server.address() as AddressInfo).port}`, plain.host]) {
    expect(await problemOf(client().get(`https://${host}`))).toMatchObject(problem('tls', host, 'NODE_EXTRA_CA_CERTS'))
  }
})
