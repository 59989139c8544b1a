import { createHash, randomBytes, randomUUID } from 'node:crypto'
import { say } from '@penstock/core'
import type { Queries } from '../database/database.ts'
import { Refusal } from '../refusal.ts'
import type { Studio } from '../studio.ts'

const key = 'setup-token-hash'

function hashOf(token: string): string {
  return createHash('sha256').update(token).digest('hex')
}

export async function needsSetup(db: Queries): Promise<boolean> {
  return (await db.user.findFirst({ select: { id: true } })) === null
}

/** A token that creates the first administrator, in place of any earlier one; undefined once there is a user. */
export async function issueSetupToken({ db }: Studio): Promise<string | undefined> {
  if (!(await needsSetup(db))) return undefined
  const token = randomBytes(24).toString('base64url')
  const value = hashOf(token)
  await db.setting.upsert({ where: { key }, create: { key, value }, update: { value } })
  return token
}

interface FirstUser {
  readonly token: string
  readonly name: string
  readonly email: string
  /** Called only once the token is accepted, because hashing is slow on purpose. */
  readonly hashPassword: () => Promise<string>
}

export async function createFirstUser({ db }: Studio, { token, name, email, hashPassword }: FirstUser): Promise<void> {
  await db.$transaction(async (tx) => {
    // Of several requests with the right token, only one deletes the row.
    const { count } = await tx.setting.deleteMany({ where: { key, value: hashOf(token) } })
    if (count === 0 || !(await needsSetup(tx))) {
      throw new Refusal(403, {
        code: 'denied',
        message: say('This set-up link is wrong, replaced or already used.', '此初始化链接无效、已被替换或已被使用。'),
        remedy: say(
          'Open the link that the latest `penstock start` printed, or sign in if an administrator exists.',
          '请打开最近一次 `penstock start` 输出的链接；如果已有管理员，请直接登录。',
        ),
      })
    }
    const id = randomUUID()
    const account = { accountId: id, providerId: 'credential', password: await hashPassword() }
    await tx.user.create({ data: { id, name, email: email.toLowerCase(), accounts: { create: account } } })
  })
}
