import { once } from 'node:events'
import { existsSync, readFileSync, renameSync, statSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { createClient } from '@penstock/studio/client'
import { ADMIN, CookieJar, refusalOf, runEnd, signedInClient } from '@penstock/studio/testing'
import { freePort, scratchDatabase, serverUrl } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { Command, liveProcesses, newDataDir } from './testing/command.ts'

// The first start may have to build the web app.
vi.setConfig({ testTimeout: 600_000 })

async function newStudio(environment = {}) {
  const [dataDir, port] = [newDataDir(), await freePort()]
  const origin = `http://127.0.0.1:${port}`
  return {
    dataDir,
    port,
    origin,
    start: (more = {}) =>
      new Command(['start', '--port', String(port), '--data-dir', dataDir], { ...environment, ...more }),
    health: () =>
      fetch(`${origin}/api/health`).then(
        ({ status }) => status,
        () => 0,
      ),
    async setUp({ output }: Command) {
      const token = output.split(`${origin}/setup?token=`)[1]!.split('\n')[0]!
      const client = createClient({ origin, fetch: new CookieJar().fetch })
      await client.setUp({ body: { ...ADMIN, token } })
      return { client, token }
    },
  }
}

async function occupy(port: number) {
  const server = createServer((socket) => socket.destroy()).listen(port, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
}

const stillAlive = (processes: { pid: number }[]) =>
  liveProcesses().filter(({ pid }) => processes.some((one) => one.pid === pid))

async function failureOf(command: Command) {
  expect(await command.exitCode).toBeGreaterThan(0)
  expect(command.output).not.toMatch(/^\s+at |Canary-91x/m)
  return command.output
}

describe('penstock start', () => {
  test('runs the sample, leaves no process after Ctrl-C, and has everything after a restart', async () => {
    const studio = await newStudio()
    const first = await studio.start().ready()
    expect(await studio.health()).toBe(200)
    for (const file of ['secret.key', 'postgres.url'])
      expect(statSync(join(studio.dataDir, file)).mode & 0o777).toBe(0o600)
    const { client, token } = await studio.setUp(first)
    expect((await refusalOf(client.setUp({ body: { ...ADMIN, token } }))).status).toBe(403)
    const params = { id: (await client.createSampleData()).jobId }
    const copied = { status: 'succeeded', totals: { tablesDone: 5, written: 202_012 } }
    expect(await runEnd(client, await client.startRun({ params }))).toMatchObject(copied)

    const children = first.children()
    expect(children).toHaveLength(3)
    expect(await first.stop('SIGINT')).toBe(0)
    expect(stillAlive(children)).toEqual([])

    // The sample must follow Postgres to another port.
    await occupy(Number(new URL(readFileSync(join(studio.dataDir, 'postgres.url'), 'utf8')).port))
    const second = await studio.start().ready()
    expect(second.output).not.toContain('/setup?token=')
    expect(await runEnd(client, await client.startRun({ params }))).toMatchObject(copied)
    expect((await client.listRuns()).runs).toHaveLength(2)

    await new Command(['worker', '--data-dir', studio.dataDir, '--group', 'night']).ready()
    expect(await client.listWorkers()).toMatchObject([{ group: 'default' }, { group: 'night', online: true }])
  })

  test('restarts what crashes, and recovers from being killed itself', async () => {
    const studio = await newStudio()
    const first = await studio.start().ready()
    const { client } = await studio.setUp(first)
    await client.createFolder({ body: { name: 'kept' } })

    const crashed = first.children()
    for (const { pid } of crashed) process.kill(pid, 'SIGKILL')
    await expect
      .poll(() => first.children().filter(({ pid }) => !crashed.some((old) => old.pid === pid)))
      .toHaveLength(3)
    await expect.poll(() => client.listWorkers().catch(() => [])).toHaveLength(2)
    expect(await studio.health()).toBe(200)

    const orphans = first.children()
    await first.stop('SIGKILL')
    await expect.poll(() => stillAlive(orphans)).toMatchObject([{ command: expect.stringContaining('postgres') }])
    await studio.start().ready()
    expect(stillAlive(orphans)).toEqual([])
    expect(await (await signedInClient(studio.origin)).getTree()).toMatchObject([{ name: 'kept' }])
  })

  test('refuses a taken port, a folder in use, and a lost or wrong key', async () => {
    const studio = await newStudio()
    const first = await studio.start().ready()
    expect(await failureOf(studio.start())).toContain(`Port ${studio.port} on 127.0.0.1 is already in use.`)
    const beside = new Command(['start', '--port', String(await freePort()), '--data-dir', studio.dataDir])
    expect(await failureOf(beside)).toContain('Another studio is using the data folder')
    await studio.setUp(first)
    expect(await first.stop('SIGTERM')).toBe(0)

    const key = join(studio.dataDir, 'secret.key')
    renameSync(key, `${key}.away`)
    expect(await failureOf(studio.start())).toContain('Put the original secret.key in the data folder')
    expect(existsSync(key)).toBe(false)
    expect(await failureOf(studio.start({ PENSTOCK_SECRET_KEY: 'Canary-91x'.repeat(4) }))).toContain(
      'another key was given',
    )
    expect(existsSync(join(studio.dataDir, 'postgres', 'data', 'postmaster.pid'))).toBe(false)
    await studio.start({ PENSTOCK_FORGET_SECRETS: '1' }).ready()
    expect(await (await signedInClient(studio.origin)).getTree()).toEqual([])
  })
})

describeWith(['postgres', 'redis'], 'penstock start with servers of its own', () => {
  test('uses DATABASE_URL and REDIS_URL, and says when either is wrong', async () => {
    const database = await scratchDatabase('postgres')
    onTestFinished(database.drop)
    const studio = await newStudio({ DATABASE_URL: database.url, REDIS_URL: serverUrl('redis') })
    const wrong = (url: string) => Object.assign(new URL(url), { password: 'Canary-91x' }).href
    expect(await failureOf(studio.start({ DATABASE_URL: wrong(database.url) }))).toMatch(
      /authentication failed.*DATABASE_URL/s,
    )
    expect(await failureOf(studio.start({ REDIS_URL: wrong(serverUrl('redis')) }))).toMatch(/WRONGPASS.*REDIS_URL/s)

    const command = await studio.start().ready()
    const { client } = await studio.setUp(command)
    expect((await client.testConnectionOptions({ body: database.connection })).server).toContain('PostgreSQL')
    expect(await database.sql(`select email, to_regnamespace('bullmq') from "User"`)).toEqual([[ADMIN.email, null]])
    expect([command.children().length, existsSync(join(studio.dataDir, 'postgres'))]).toEqual([2, false])
  })
})
