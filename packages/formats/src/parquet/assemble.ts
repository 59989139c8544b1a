// Columns from the entries of their leaves.
import { makeColumn, newBitmap, say, type Column } from '@penstock/core'
import { check, Damage } from '../columnar/damage.ts'
import { countSet, spread } from '../columnar/rows.ts'
import type { Entries } from './data-page.ts'
import type { Leaf, Node } from './schema.ts'

interface Places {
  readonly length: number
  readonly validity: Uint8Array | undefined
}

/** The rows of the node's column. Every leaf below it tells the same. */
function placesOf({ defined, placed, depth }: Node, { count, definitions, repetitions }: Entries): Places {
  const isFlat = repetitions.length === 0
  if (isFlat && defined === 0) return { length: count, validity: undefined }
  const validity = newBitmap(count)
  let length = 0
  for (let i = 0; i < count; i++) {
    const level = definitions[i]!
    if (level < placed || (!isFlat && repetitions[i]! > depth)) continue
    validity[length >> 3]! |= Number(level >= defined) << (length & 7)
    length++
  }
  return { length, validity: countSet(validity, length) < length ? validity.subarray(0, (length + 7) >> 3) : undefined }
}

function listOffsets(list: Node, element: Node, length: number, entries: Entries): Int32Array {
  const { count, definitions, repetitions } = entries
  const offsets = new Int32Array(length + 1)
  let [row, elements] = [0, 0]
  for (let i = 0; i < count; i++) {
    if (repetitions[i]! <= list.depth && definitions[i]! >= list.placed) row++
    if (repetitions[i]! <= element.depth && definitions[i]! >= element.placed) offsets[row] = ++elements
    else offsets[row] = elements
  }
  check(offsets[0] === 0)
  return offsets
}

export function assemble(node: Node, entriesOf: (leaf: Leaf) => Entries): Column {
  const { type, children, leaves } = node
  const entries = entriesOf(leaves[0]!)
  if (children.length === 0 && entries.values.length === entries.count) return entries.values
  const { length, validity } = placesOf(node, entries)
  if (children.length === 0) return spread(entries.values, validity, length)
  const inner = children.map((child) => assemble(child, entriesOf))
  if (type.kind === 'struct') {
    check(inner.every((field) => field.length === length))
    return makeColumn({ type, length, validity, fields: inner })
  }
  const [elements] = inner as [Column]
  const keys = type.kind === 'map' ? elements.fields![0]! : undefined
  if (keys && countSet(keys.validity, keys.length) < keys.length)
    throw new Damage(say('has a map with a NULL key.', '含有键为 NULL 的映射。'))
  return makeColumn({ type, length, validity, elements, offsets: listOffsets(node, children[0]!, length, entries) })
}
