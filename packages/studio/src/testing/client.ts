import { expect } from 'vitest'
import { ApiError, createClient, type Client } from '../api/client.ts'
import { isActive, type RunProgress } from '../api/contract.ts'

export const ADMIN = { name: 'Admin', email: 'admin@example.com', password: 'a long test password' }

/** Keeps cookies as a browser would, and the text of every reply. */
export class CookieJar {
  readonly replies: string[] = []
  readonly #cookies = new Map<string, string>()
  readonly #send: (request: Request) => Promise<Response>

  constructor(send: (request: Request) => Promise<Response> = fetch) {
    this.#send = send
  }

  readonly fetch = async (url: string, init?: RequestInit): Promise<Response> => {
    const request = new Request(url, init)
    request.headers.set('cookie', [...this.#cookies.values()].join('; '))
    const response = await this.#send(request)
    for (const header of response.headers.getSetCookie()) {
      const [pair = ''] = header.split(';')
      this.#cookies.set(pair.slice(0, pair.indexOf('=')), pair)
    }
    this.replies.push(await response.clone().text())
    return response
  }
}

export async function signedInClient(origin: string, jar: CookieJar = new CookieJar()): Promise<Client> {
  const client = createClient({ origin, fetch: jar.fetch })
  await client.signIn({ body: { email: ADMIN.email, password: ADMIN.password } })
  return client
}

export async function refusalOf(call: Promise<unknown>): Promise<ApiError> {
  try {
    await call
  } catch (error) {
    if (error instanceof ApiError) return error
    throw error
  }
  throw new Error('The call was not refused.')
}

export async function runEnd(client: Client, { id }: { readonly id: string }): Promise<RunProgress> {
  const read = (): Promise<RunProgress> => client.getRun({ params: { id } })
  await expect.poll(async () => isActive((await read()).status), { timeout: 60_000 }).toBe(false)
  return read()
}
