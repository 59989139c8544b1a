import * as z from 'zod'
import { displayName, done, id, type Operations } from './operation.ts'

export const MIN_PASSWORD_LENGTH = 10
export const MAX_PASSWORD_LENGTH = 128

const email = z.email().max(254)
const newPassword = z.string().min(MIN_PASSWORD_LENGTH).max(MAX_PASSWORD_LENGTH)
const typedPassword = z.string().min(1).max(MAX_PASSWORD_LENGTH)

const user = z.object({ id, name: z.string(), email: z.string() })
export type User = z.output<typeof user>

const session = z.object({
  needsSetup: z.boolean().describe('No administrator exists yet.'),
  user: user.nullable(),
})
export type Session = z.output<typeof session>

export const sessionOperations = {
  getSession: {
    method: 'GET',
    path: '/session',
    summary: 'Who is signed in, and whether set-up is needed',
    public: true,
    response: session,
  },
  setUp: {
    method: 'POST',
    path: '/setup',
    summary: 'Create the first administrator with the one-time token, and sign in',
    public: true,
    body: z.strictObject({ token: z.string().min(1).max(200), name: displayName, email, password: newPassword }),
    response: user,
  },
  signIn: {
    method: 'POST',
    path: '/session',
    summary: 'Sign in; the reply sets the session cookie',
    public: true,
    body: z.strictObject({ email, password: typedPassword }),
    response: user,
  },
  signOut: { method: 'DELETE', path: '/session', summary: 'Sign out', response: done },
  changePassword: {
    method: 'PUT',
    path: '/session/password',
    summary: "Change the password, and end the user's other sessions",
    body: z.strictObject({ currentPassword: typedPassword, newPassword }),
    response: done,
  },
} as const satisfies Operations
