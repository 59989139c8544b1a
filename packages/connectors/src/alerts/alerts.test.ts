import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import type { Alert, AlertTarget, MailTarget, SharedState } from '@penstock/core'
import { standIn, wecomStandIn } from '@penstock/testing'
import { SMTPServer, type SMTPServerOptions } from 'smtp-server'
import { expect, onTestFinished, test } from 'vitest'
import { sendAlert } from './index.ts'

const ALERT: Alert = {
  id: 'alert-1',
  event: 'failure',
  time: '2025-01-01T00:00:00.000Z',
  locale: 'en',
  title: 'Job "orders" failed',
  detail: 'It broke.',
  link: 'http://studio.example/runs/1',
  jobId: 'job',
  runId: '1',
}
const shared: SharedState = { list: async () => [], put: async () => true }

const send = (target: AlertTarget, changes: Partial<Alert> = {}) =>
  sendAlert(target, { ...ALERT, ...changes }, { signal: AbortSignal.timeout(10_000), shared, notice: () => {} })

async function mailServer(options: SMTPServerOptions = {}) {
  const mails: { to: string[]; text: string }[] = []
  const logins: string[] = []
  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disableReverseLookup: true,
    disabledCommands: ['STARTTLS'],
    closeTimeout: 100,
    onAuth({ username, password }, _session, done) {
      logins.push(`${username}:${password}`)
      done(password === 'right' ? null : new Error(`No: ${password}`), { user: username })
    },
    onRcptTo: ({ address }, _session, done) => done(address.startsWith('gone') ? new Error('Unknown') : null),
    onData(stream, { envelope }, done) {
      void text(stream).then((body) => {
        mails.push({ to: envelope.rcptTo.map(({ address }) => address), text: body })
        done()
      })
    },
    ...options,
  }).on('error', () => {})
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => new Promise<void>((closed) => server.close(closed)))
  const { port } = server.server.address() as AddressInfo
  const target: MailTarget = {
    kind: 'email',
    host: '127.0.0.1',
    port,
    security: 'none',
    from: 'p@example.com',
    to: ['a@example.com'],
  }
  return { mails, logins, target }
}

test('a robot gets one message that mentions nobody and ends with the link, however long the alert', async () => {
  const robot = await wecomStandIn()
  onTestFinished(robot.close)
  const target = { kind: 'wecom', url: robot.url } as const
  await send(target, { title: 'Job "<@boss> @all" failed' })
  await send(target, { detail: '表@all'.repeat(1_000) })
  expect(robot.messages[0]).toEqual({ content: `Job "<＠boss> ＠all" failed\nIt broke.\n${ALERT.link}` })
  expect(robot.messages[1]!.content).toMatch(/^Job "orders" failed\n表＠all.{700,}…\nhttp:\/\/studio.example\/runs\/1$/)
  expect([robot.messages.length, robot.mentioned]).toEqual([2, []])
})

test('a webhook gets the alert as JSON, and its refusal names no secret', async () => {
  const seen: unknown[] = []
  const hook = await standIn(async (request, response) => {
    const { authorization, 'idempotency-key': key } = request.headers
    seen.push([authorization, key, JSON.parse(await text(request))])
    response.writeHead(authorization ? 204 : 401).end()
  })
  onTestFinished(hook.close)
  const url = `http://${hook.host}/hook/s3cret`
  await send({ kind: 'webhook', url, authorization: 'Bearer t' })
  expect(seen).toEqual([['Bearer t', 'alert-1', ALERT]])
  await expect(send({ kind: 'webhook', url })).rejects.toThrow(`for http://${hook.host}: HTTP 401.`)
})

test('mail is plain text, and a name cannot add a header to it', async () => {
  const { mails, logins, target } = await mailServer()
  await send({ ...target, user: 'u', password: 'right' }, { title: 'Job "x\r\nBcc: b@example.com" failed' })
  const [head, ...body] = mails[0]!.text.split('\r\n\r\n')
  expect([logins, mails[0]!.to]).toEqual([['u:right'], ['a@example.com']])
  expect(head).toMatch(/^Content-Type: text\/plain/m)
  expect(head).toMatch(/^Message-ID: <alert-1@example.com>/m)
  expect(head).not.toMatch(/^Bcc/m)
  expect(body.join()).toContain(ALERT.link)
})

test('mail says what the server refused', async () => {
  const { mails, target } = await mailServer()
  await expect(send({ ...target, user: 'u', password: 'wrong' })).rejects.toThrow(
    /^127.0.0.1:\d+ refused the login. Check/,
  )
  await expect(send({ ...target, to: ['a@example.com', 'gone@example.com'] })).rejects.toThrow(
    /gone@example.com.*The others got/,
  )
  expect(mails.map(({ to }) => to)).toEqual([['a@example.com']])
})

test.for([
  ['starttls', {}, /STARTTLS/],
  ['starttls', { disabledCommands: [] }, /certificate/],
  ['tls', { secure: true }, /certificate/],
] as const)(
  'mail with %s keeps the password from a server that it cannot trust (%j)',
  async ([security, options, why]) => {
    const { logins, target } = await mailServer(options as SMTPServerOptions)
    await expect(send({ ...target, security, user: 'u', password: 'right' })).rejects.toThrow(why)
    expect(logins).toEqual([])
  },
)
