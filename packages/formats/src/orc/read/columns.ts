// Readers of whole columns: NULLs and nesting. A child has rows only where its parent has a value.
import { entryType, makeColumn, newBitmap, say, setBit, type Column, type LogicalType } from '@penstock/core'
import { countSet } from '../../columnar/bitmaps.ts'
import { check, Damage } from '../../columnar/damage.ts'
import { spread } from '../../columnar/rows.ts'
import { decodeBytes } from '../runs/bytes.ts'
import type { TypeNode } from '../types.ts'
import { decimalReader } from './decimals.ts'
import { BitReader, RunReader } from './stream.ts'
import type { StripeStreams } from './stripe.ts'
import { timestampReader } from './timestamps.ts'
import * as simple from './values.ts'
import { offsetsOf, sumOfLengths, type ValueReader } from './values.ts'

const TAG: LogicalType = { kind: 'int', bits: 8, unsigned: true }

async function total(weights: readonly (number | Promise<number>)[]): Promise<number> {
  const settled = await Promise.all(weights.map(async (weight) => weight))
  return settled.reduce((sum, weight) => sum + weight, 0)
}

export function structReader(type: LogicalType, fields: readonly ValueReader[]): ValueReader {
  return {
    async weigh(count, budget) {
      return count + (await total(fields.map((field) => field.weigh(count, budget))))
    },
    async read(length) {
      return makeColumn({ type, length, fields: await Promise.all(fields.map((field) => field.read(length))) })
    },
  }
}

function listReader({ id, type }: TypeNode, stripe: StripeStreams, inner: ValueReader): ValueReader {
  const lengths = stripe.integers(id, 'length', false)
  return {
    async weigh(count, budget) {
      const elements = sumOfLengths(await lengths.peek(count))
      // To weigh an element may take eight bytes.
      return 8 * count + (8 * elements > budget ? 8 * elements : await inner.weigh(elements, budget))
    },
    async read(length) {
      const offsets = offsetsOf(await lengths.take(length))
      const elements = await inner.read(offsets[length]!)
      if (type.kind === 'map' && countSet(elements.fields![0]!.validity, elements.length) < elements.length) {
        const remedy = say('Leave the column out, or remove such entries.', '请排除该字段，或删除这些条目。')
        throw new Damage(say('has a map with a NULL key.', '含有键为 NULL 的映射。'), remedy)
      }
      return makeColumn({ type, length, offsets, elements })
    },
  }
}

function rowsOfVariants(tags: Uint8Array, variants: number): Uint8Array[] {
  const bitmaps = Array.from({ length: variants }, () => newBitmap(tags.length))
  for (let row = 0; row < tags.length; row++) {
    check(tags[row]! < variants)
    setBit(bitmaps[tags[row]!]!, row)
  }
  return bitmaps
}

function unionReader({ id, type }: TypeNode, stripe: StripeStreams, variants: readonly ValueReader[]): ValueReader {
  const tags = new RunReader(stripe.bytes(id, 'data'), 1, decodeBytes)
  return {
    async weigh(count, budget) {
      const rows = rowsOfVariants(await tags.peek(count), variants.length)
      const own = await total(variants.map((variant, tag) => variant.weigh(countSet(rows[tag], count), budget)))
      return own + count * nullBytes(type)
    },
    async read(length) {
      const data = (await tags.take(length)).slice()
      const fields = rowsOfVariants(data, variants.length).map(async (rows, tag) =>
        spread(await variants[tag]!.read(countSet(rows, length)), rows, length),
      )
      return makeColumn({
        type,
        length,
        fields: [makeColumn({ type: TAG, length, data }), ...(await Promise.all(fields))],
      })
    },
  }
}

function valueReader(node: TypeNode, stripe: StripeStreams): ValueReader {
  const { kind, type } = node
  const children = node.children.map((child) => columnReader(child, stripe))
  if (kind === 'union') return unionReader(node, stripe, children)
  if (type.kind === 'struct') return structReader(type, children)
  if (type.kind === 'array') return listReader(node, stripe, children[0]!)
  if (type.kind === 'map') return listReader(node, stripe, structReader(entryType(type), children))
  if (type.kind === 'text' || type.kind === 'binary') return simple.stringReader(node, stripe)
  if (type.kind === 'float') return simple.floatReader(node, stripe)
  if (kind === 'timestamp' || kind === 'instant') return timestampReader(node, stripe)
  if (kind === 'decimal') return decimalReader(node, stripe)
  if (kind === 'boolean') return simple.booleanReader(node, stripe)
  return kind === 'byte' ? simple.byteReader(node, stripe) : simple.integerReader(node, stripe)
}

export function withNulls(node: TypeNode, stripe: StripeStreams, values: ValueReader): ValueReader {
  if (!stripe.has(node.id, 'present')) return values
  const present = new BitReader(stripe.bytes(node.id, 'present'))
  const bytesOfNull = nullBytes(node.type)
  return {
    async weigh(count, budget) {
      const found = countSet(await present.peek(count), count)
      return (count - found) * bytesOfNull + (await values.weigh(found, budget))
    },
    async read(count): Promise<Column> {
      const validity = await present.take(count)
      return spread(await values.read(countSet(validity, count)), validity, count)
    },
  }
}

/** A NULL takes room too, and a struct's does in each field. */
function nullBytes(type: LogicalType): number {
  return type.kind === 'struct' ? type.fields.reduce((sum, field) => sum + nullBytes(field.type), 1) : 8
}

export function columnReader(node: TypeNode, stripe: StripeStreams): ValueReader {
  return withNulls(node, stripe, valueReader(node, stripe))
}
