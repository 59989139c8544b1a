import { PenstockError, say } from '@penstock/core'
import type { Studio } from '../studio.ts'

const key = 'key-fingerprint'

/** Binds a new database to the studio's key, and refuses any other key from then on. */
export async function checkKey({ db, vault }: Studio): Promise<void> {
  await db.setting.createMany({ data: { key, value: vault.fingerprint }, skipDuplicates: true })
  const { value } = await db.setting.findUniqueOrThrow({ where: { key } })
  if (value === vault.fingerprint) return
  throw new PenstockError(
    'invalid',
    say(
      "The secret key that encrypts this studio's passwords is missing, or another key was given.",
      '用于加密密码的密钥已丢失，或提供了其他密钥。',
    ),
    say(
      'Put the original secret.key in the data folder, or its text in PENSTOCK_SECRET_KEY. If it is lost, start once with PENSTOCK_FORGET_SECRETS=1 and enter the passwords of the connections again.',
      '请把原来的 secret.key 放回数据目录，或把其内容设为 PENSTOCK_SECRET_KEY。如果已无法找回，请设置 PENSTOCK_FORGET_SECRETS=1 启动一次，然后重新输入各数据源的密码。',
    ),
  )
}

/** The way out of a lost key: drops what it encrypted and binds the present key. Under the right key it does nothing. */
export async function forgetSecretsOfLostKey({ db, vault }: Studio): Promise<void> {
  await db.$transaction(async (tx) => {
    const { count } = await tx.setting.updateMany({
      where: { key, value: { not: vault.fingerprint } },
      data: { value: vault.fingerprint },
    })
    if (count === 0) return
    const data = { secrets: null, secretNames: [] }
    await tx.connection.updateMany({ data })
    await tx.alertChannel.updateMany({ data })
  })
}
