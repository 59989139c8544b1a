import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { ADMIN, CookieJar, refusalOf, signedInClient } from '../testing/client.ts'
import { ORIGIN, testStudio } from '../testing/test-studio.ts'
import { issueSetupToken } from './setup.ts'

describeWith(['postgres'], 'sessions', () => {
  test('the set-up link makes one administrator, however many use it at once', async () => {
    await using app = await testStudio({ setUp: false })
    const replaced = (await issueSetupToken(app.studio))!
    const token = (await issueSetupToken(app.studio))!
    expect(await app.client.getSession()).toEqual({ needsSetup: true, user: null })
    expect((await refusalOf(app.client.setUp({ body: { ...ADMIN, token: replaced } }))).status).toBe(403)
    expect((await refusalOf(app.client.setUp({ body: { ...ADMIN, token, password: 'short' } }))).status).toBe(400)

    const tries = await Promise.allSettled(
      [1, 2, 3, 4].map((n) => app.client.setUp({ body: { ...ADMIN, token, email: `Admin${n}@example.com` } })),
    )
    expect(tries.flatMap((one) => (one.status === 'rejected' ? [one.reason.status] : []))).toEqual([403, 403, 403])
    expect(await app.studio.db.user.count()).toBe(1)
    expect(await app.client.getSession()).toMatchObject({ needsSetup: false, user: { name: 'Admin' } })
    expect(await issueSetupToken(app.studio)).toBeUndefined()
  })

  test('a wrong password and an unknown email get the same answer, and signing out ends the session', async () => {
    await using app = await testStudio()
    await app.client.signOut()
    expect(await app.studio.db.session.count()).toBe(0)
    const wrong = await refusalOf(app.client.signIn({ body: { email: ADMIN.email, password: 'wrong' } }))
    const unknown = await refusalOf(app.client.signIn({ body: { email: 'no@example.com', password: ADMIN.password } }))
    expect([wrong.status, wrong.problem]).toEqual([401, unknown.problem])
    expect(await app.client.getSession()).toEqual({ needsSetup: false, user: null })
  })

  test('a new password ends the other sessions', async () => {
    await using app = await testStudio()
    const other = await signedInClient(ORIGIN, new CookieJar(app.api))
    const newPassword = 'another long password'
    expect(
      (await refusalOf(app.client.changePassword({ body: { currentPassword: 'wrong', newPassword } }))).status,
    ).toBe(400)
    await app.client.changePassword({ body: { currentPassword: ADMIN.password, newPassword } })
    expect(await app.client.getTree()).toEqual([])
    expect((await refusalOf(other.getTree())).status).toBe(401)
    expect(await other.signIn({ body: { email: ADMIN.email, password: newPassword } })).toMatchObject({ name: 'Admin' })
  })

  test('the cookie is hidden from scripts, and Secure only under HTTPS', async () => {
    await using app = await testStudio()
    const cookieAt = async (origin: string, extra = {}) => {
      const headers = { 'content-type': 'application/json', origin, ...extra }
      const body = JSON.stringify({ email: ADMIN.email, password: ADMIN.password })
      return (await app.api(new Request(`${origin}/api/v1/session`, { method: 'POST', headers, body }))).headers.get(
        'set-cookie',
      )
    }
    expect(await cookieAt('http://studio.internal:3000', { cookie: 'theme=dark' })).toMatch(
      /^penstock-\w+=.*HttpOnly; SameSite=Lax$/,
    )
    expect(await cookieAt(ORIGIN, { 'x-forwarded-proto': 'https' })).toMatch(/; Secure$/)
  })
})
