import { viewOf } from '@penstock/core'
import { readFooter } from '../../src/parquet/footer.ts'
import { footer, type Footer } from '../../src/parquet/metadata.ts'
import { encode } from '../../src/parquet/thrift.ts'
import { memoryFile } from '../support/files.ts'

type Editable<Value> = { -readonly [Key in keyof Value]: Editable<Value[Key]> }

/** The same pages under another footer. */
export async function withFooter(bytes: Uint8Array, edit: (own: Editable<Footer>) => unknown): Promise<Uint8Array> {
  const own = await readFooter(memoryFile(bytes))
  edit(own as Editable<Footer>)
  const edited = encode(footer, own)
  const pages = bytes.subarray(0, -8 - viewOf(bytes).getInt32(bytes.length - 8, true))
  return Buffer.concat([pages, edited, new Uint8Array(Int32Array.of(edited.length).buffer), bytes.subarray(-4)])
}

export function withKeys(bytes: Uint8Array, keys: Record<string, string>): Promise<Uint8Array> {
  return withFooter(bytes, (own) => (own.keyValues = Object.entries(keys).map(([key, value]) => ({ key, value }))))
}
