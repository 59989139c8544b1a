import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto'
import { PenstockError, say } from '@penstock/core'

const CIPHER = 'aes-256-gcm'
const FORMAT = 'v1.'
const NONCE_BYTES = 12
const TAG_BYTES = 16

/** Everything that derives from the studio's secret key. */
export class Vault {
  /** Tells keys apart without revealing them. */
  readonly fingerprint: string
  readonly #secretKey: string
  readonly #cipherKey: Buffer

  constructor(secretKey: string) {
    this.#secretKey = secretKey
    this.#cipherKey = Buffer.from(this.derive('encryption'), 'hex')
    this.fingerprint = this.derive('fingerprint').slice(0, 12)
  }

  /** 64 hex digits, unrelated to those of any other purpose. */
  derive(purpose: string): string {
    return Buffer.from(hkdfSync('sha256', this.#secretKey, 'penstock', purpose, 32)).toString('hex')
  }

  /** Encrypts a JSON value. It opens only for the same `owner`, so it cannot be moved to another row. */
  seal(value: unknown, owner: string): string {
    const nonce = randomBytes(NONCE_BYTES)
    const cipher = createCipheriv(CIPHER, this.#cipherKey, nonce).setAAD(Buffer.from(owner))
    const body = Buffer.concat([cipher.update(JSON.stringify(value), 'utf8'), cipher.final()])
    return FORMAT + Buffer.concat([nonce, cipher.getAuthTag(), body]).toString('base64')
  }

  open(sealed: string, owner: string): unknown {
    const bytes = Buffer.from(sealed.slice(FORMAT.length), 'base64')
    try {
      const decipher = createDecipheriv(CIPHER, this.#cipherKey, bytes.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      })
      decipher.setAAD(Buffer.from(owner)).setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES))
      return JSON.parse(
        Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString(),
      )
    } catch {
      throw new PenstockError(
        'invalid',
        say("A saved secret cannot be decrypted with this studio's key.", '无法用当前密钥解密已保存的机密信息。'),
        say(
          'Restore the key that encrypted it, or edit the connection and enter it again.',
          '请恢复加密时使用的密钥，或编辑数据源并重新输入。',
        ),
      )
    }
  }
}
