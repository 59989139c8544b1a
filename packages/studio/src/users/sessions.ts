import { PenstockError, say } from '@penstock/core'
import { prismaAdapter } from 'better-auth/adapters/prisma'
import { isAPIError } from 'better-auth/api'
import { hashPassword } from 'better-auth/crypto'
import { betterAuth } from 'better-auth/minimal'
import type { Auth, BetterAuthOptions } from 'better-auth/types'
import { MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH, type Parsed, type User } from '../api/contract.ts'
import { Refusal } from '../refusal.ts'
import type { Studio } from '../studio.ts'
import { createFirstUser } from './setup.ts'

/** The cookies of one request: those that came, and those to send back. */
export interface Cookies {
  readonly headers: Headers
  readonly toSet: string[]
}

function keepCookies<Result>(cookies: Cookies, { headers, response }: { headers?: Headers; response: Result }): Result {
  cookies.toSet.push(...(headers?.getSetCookie() ?? []))
  return response
}

function toUser({ id, name, email }: User): User {
  return { id, name, email }
}

/** Sign-in through better-auth. Its HTTP handler is never mounted, so it has no route but ours. */
export class Sessions {
  readonly cookieName: string
  readonly #studio: Studio
  readonly #auth: Auth

  constructor(studio: Studio) {
    // Cookies ignore ports, so two studios on one host need different names.
    this.cookieName = `penstock-${studio.vault.fingerprint}`
    this.#studio = studio
    this.#auth = betterAuth<BetterAuthOptions>({
      database: prismaAdapter(studio.db, { provider: 'postgresql' }),
      secret: studio.vault.derive('sessions'),
      // Only redirects and emails would use it. The cookie belongs to whichever host the user browses to.
      baseURL: 'http://localhost',
      telemetry: { enabled: false },
      logger: { disabled: true },
      emailAndPassword: {
        enabled: true,
        disableSignUp: true,
        minPasswordLength: MIN_PASSWORD_LENGTH,
        maxPasswordLength: MAX_PASSWORD_LENGTH,
      },
      // The router adds Secure under HTTPS.
      advanced: { cookies: { session_token: { name: this.cookieName } }, useSecureCookies: false },
    })
  }

  async currentUser(cookies: Cookies): Promise<User | null> {
    const session = keepCookies(
      cookies,
      await this.#auth.api.getSession({ headers: cookies.headers, returnHeaders: true }),
    )
    return session && toUser(session.user)
  }

  async setUp(cookies: Cookies, { password, ...user }: Parsed<'setUp', 'body'>): Promise<User> {
    await createFirstUser(this.#studio, { ...user, hashPassword: () => hashPassword(password) })
    return this.signIn(cookies, { email: user.email, password })
  }

  async signIn(cookies: Cookies, body: Parsed<'signIn', 'body'>): Promise<User> {
    try {
      const reply = await this.#auth.api.signInEmail({ body, headers: cookies.headers, returnHeaders: true })
      return toUser(keepCookies(cookies, reply).user)
    } catch (error) {
      if (!isAPIError(error) || error.body?.code !== 'INVALID_EMAIL_OR_PASSWORD') throw error
      throw new Refusal(401, {
        code: 'login',
        message: say('The email or the password is wrong.', '邮箱或密码不正确。'),
        remedy: say('Check both and try again.', '请检查后重试。'),
      })
    }
  }

  async signOut(cookies: Cookies): Promise<void> {
    keepCookies(cookies, await this.#auth.api.signOut({ headers: cookies.headers, returnHeaders: true }))
  }

  async changePassword(cookies: Cookies, passwords: Parsed<'changePassword', 'body'>): Promise<void> {
    try {
      const body = { ...passwords, revokeOtherSessions: true }
      keepCookies(cookies, await this.#auth.api.changePassword({ body, headers: cookies.headers, returnHeaders: true }))
    } catch (error) {
      if (!isAPIError(error) || error.body?.code !== 'INVALID_PASSWORD') throw error
      throw new PenstockError(
        'invalid',
        say('The current password is wrong.', '当前密码不正确。'),
        say('Enter it again.', '请重新输入。'),
      )
    }
  }
}
