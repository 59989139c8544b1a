// Files as other writers leave them, made by changing the metadata of one of ours.
import { parseTypeText } from '@penstock/core'
import type { Texts } from '@penstock/core/testing'
import { orc } from '../../src/orc/index.ts'
import { FOOTER, POSTSCRIPT, STRIPE_FOOTER, type TypeEntry } from '../../src/orc/layout.ts'
import { decode, encode, type Message } from '../../src/orc/protobuf.ts'
import { columnSchema, writeBytes, type Table } from '../support/files.ts'

/** One column, named `c`. */
export function tableOf(type: string, texts: Texts): Table {
  return { columns: [columnSchema('c', parseTypeText(type)!)], texts: [texts] }
}

export interface Changes {
  readonly postscript?: Message<typeof POSTSCRIPT>
  readonly footer?: Message<typeof FOOTER>
  /** Of the first column. */
  readonly type?: TypeEntry
  readonly zone?: string
}

export function tailOf(bytes: Uint8Array): {
  postscript: Message<typeof POSTSCRIPT>
  footer: Message<typeof FOOTER>
  statistics: Uint8Array
} {
  const postscriptStart = bytes.length - 1 - bytes.at(-1)!
  const postscript = decode(POSTSCRIPT, bytes.subarray(postscriptStart, -1))
  const footerStart = postscriptStart - postscript.footerLength!
  const statistics = bytes.subarray(footerStart - postscript.statisticsLength!, footerStart)
  return { postscript, footer: decode(FOOTER, bytes.subarray(footerStart, postscriptStart)), statistics }
}

export async function rewritten(table: Table, changes: Changes): Promise<Uint8Array> {
  const bytes = await writeBytes(orc, table, { compression: 'none' })
  const { postscript, footer, statistics } = tailOf(bytes)
  const stripe = footer.stripes![0]!
  const dataEnd = stripe.offset! + stripe.dataLength!
  const own = decode(STRIPE_FOOTER, bytes.subarray(dataEnd, dataEnd + stripe.footerLength!))
  const stripeFooter = encode(STRIPE_FOOTER, { ...own, zone: changes.zone })
  const newFooter = encode(FOOTER, {
    ...footer,
    software: undefined,
    stripes: [{ ...stripe, footerLength: stripeFooter.length }],
    types: footer.types!.with(1, { ...footer.types![1], ...changes.type }),
    ...changes.footer,
  })
  const end = encode(POSTSCRIPT, { ...postscript, footerLength: newFooter.length, ...changes.postscript })
  return Buffer.concat([
    bytes.subarray(0, dataEnd),
    stripeFooter,
    statistics,
    newFooter,
    end,
    Uint8Array.of(end.length),
  ])
}
