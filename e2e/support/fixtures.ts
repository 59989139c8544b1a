import { createClient, type Client } from '@penstock/studio/client'
import { scratchDatabase, type ScratchDatabase, type ServerName } from '@penstock/testing'
import { test as base, expect, type TestFixture } from '@playwright/test'
import { startStudio, type Studio } from './studio.ts'

export const ADMIN = { name: 'Admin', email: 'admin@example.com', password: 'a-long-test-password' }

/** A first start may have to build the web app. */
const STARTING = { timeout: 600_000 }

interface Common {
  readonly mariadb: ScratchDatabase
  readonly postgres: ScratchDatabase
  /** One more database, on any server. */
  readonly databaseOn: (server: ServerName) => Promise<ScratchDatabase>
  /** The statuses of the requests that a test means to be refused. Any other console error fails it. */
  readonly refusals: number[]
}

function scratch(server: ServerName): TestFixture<ScratchDatabase, Pick<Common, 'databaseOn'>> {
  return async ({ databaseOn }, use) => use(await databaseOn(server))
}

const common = base.extend<Common>({
  databaseOn: async ({ context }, use, info) => {
    const databases: ScratchDatabase[] = []
    await use(async (server) => {
      const database = await scratchDatabase(server)
      databases.push(database)
      return database
    })
    // An open page would go on asking for the dropped tables. A failed test's pages stay for their screenshot.
    if (info.status === 'passed') await Promise.all(context.pages().map((page) => page.close()))
    await Promise.all(databases.map((database) => database.drop()))
  },
  mariadb: scratch('mariadb'),
  postgres: scratch('postgres'),
  refusals: [
    async ({ context }, use) => {
      const errors: string[] = []
      const refusals: number[] = []
      context.on(
        'console',
        (message) => message.type() === 'error' && errors.push(`${message.text()} (${message.location().url})`),
      )
      context.on('weberror', (failure) => errors.push(String(failure.error().stack)))
      await use(refusals)
      const expected = (error: string): boolean =>
        refusals.some((status) => error.includes(`responded with a status of ${status}`))
      expect(errors.filter((error) => !expected(error))).toEqual([])
    },
    { auto: true },
  ],
})

/** A studio of the test's own, with no administrator yet. */
export const newcomerTest = common.extend<{ studio: Studio }>({
  studio: [
    async ({}, use) => {
      const studio = await startStudio()
      await use(studio)
      await studio.stop()
    },
    STARTING,
  ],
  baseURL: ({ studio }, use) => use(studio.origin),
})

interface SignedIn {
  readonly origin: string
  readonly cookies: readonly string[]
}

/** One studio for many tests, with the browser signed in and `api` to arrange things. */
export const test = common.extend<{ api: Client }, { shared: SignedIn }>({
  shared: [
    async ({}, use) => {
      const { origin, setupLink, stop } = await startStudio()
      const cookies: string[] = []
      const keepingCookies = async (url: string, init: RequestInit): Promise<Response> => {
        const response = await fetch(url, init)
        cookies.push(...response.headers.getSetCookie().map((cookie) => cookie.split(';')[0]!))
        return response
      }
      try {
        const token = new URL(setupLink).searchParams.get('token')!
        await createClient({ origin, fetch: keepingCookies }).setUp({ body: { token, ...ADMIN } })
        await use({ origin, cookies })
      } finally {
        await stop()
      }
    },
    { ...STARTING, scope: 'worker' },
  ],
  baseURL: ({ shared }, use) => use(shared.origin),
  context: async ({ context, shared: { origin, cookies } }, use) => {
    await context.addCookies(
      cookies.map((cookie) => ({
        url: origin,
        name: cookie.split('=')[0]!,
        value: cookie.slice(cookie.indexOf('=') + 1),
      })),
    )
    await use(context)
  },
  api: ({ shared: { origin, cookies } }, use) =>
    use(
      createClient({
        origin,
        fetch: (url, init) => {
          const headers = new Headers(init.headers)
          headers.set('cookie', cookies.join('; '))
          return fetch(url, { ...init, headers })
        },
      }),
    ),
})
