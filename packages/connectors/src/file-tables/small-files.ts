import { hasCode } from '@penstock/core'
import type { Storage } from '../storage/storage.ts'

export async function writeText(storage: Storage, path: string, text: string): Promise<void> {
  const output = await storage.create(path)
  try {
    if (text) await output.write(Buffer.from(text))
    await output.end()
  } finally {
    await output.abort()
  }
}

/** Undefined if there is no such file, or a crash cut it short. */
export async function readJson<Value>(storage: Storage, path: string): Promise<Value | undefined> {
  try {
    return JSON.parse(Buffer.concat(await Array.fromAsync(storage.stream(path))).toString()) as Value
  } catch (error) {
    if (error instanceof SyntaxError || hasCode(error, 'not-found')) return undefined
    throw error
  }
}
