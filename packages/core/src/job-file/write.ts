// A job document as tidy YAML.
import { Document, Pair, Scalar, YAMLMap, YAMLSeq } from 'yaml'
import { jobDocumentSchema, type JobDocument } from '../job/document.ts'
import { escapeVariables } from '../job/variables.ts'
import type { Path } from './faults.ts'
import { isReference } from './references.ts'
import { wantsText } from './scalars.ts'
import { childSchema, defaultOf, isRecord, objectsFor, sameValue, type Schema } from './schema-walk.ts'

const LONGEST_INLINE = 90
/** Lines that a block keeps exactly, in any editor: nothing unseen, and no space at either end of the whole or at the end of a line. */
const UNFIT_FOR_BLOCK = /^\s|[^\S\n]$|[^\S\n]\n|\n\n$|[^\P{C}\n\t]|[\u2028\u2029]/u
const UNSEEN = /[\p{Cc}\p{Cs}\u2028\u2029\uFEFF\uFFFE\uFFFF]/u
/** What JSON leaves as it is, and YAML or an editor does not. */
const UNESCAPED = /[\u007F-\u009F\u2028\u2029\uFEFF\uFFFE\uFFFF]/g

/** Such as `no` and `12:30`, which readers of YAML 1.1 do not take for text. */
const OLD_WORDS = new Document(undefined, { version: '1.1' }).schema.tags.flatMap(
  (tag) => ('test' in tag && tag.test) || [],
)

type Written = Scalar | YAMLMap | YAMLSeq

function scalarOf(value: unknown, path: Path): Scalar {
  const scalar = new Scalar(value)
  if (typeof value === 'string') {
    if (value.includes('\n') && !UNFIT_FOR_BLOCK.test(value)) scalar.type = 'BLOCK_LITERAL'
    else if (UNSEEN.test(value) || OLD_WORDS.some((word) => word.test(value))) scalar.type = 'QUOTE_DOUBLE'
  } else if (value !== null && wantsText(path)) {
    const type = typeof value === 'boolean' ? 'bool' : /^-?\d+$/.test(JSON.stringify(value)) ? 'int' : 'float'
    scalar.tag = `tag:yaml.org,2002:${type}`
  }
  return scalar
}

function keyOf(key: string): Scalar {
  return Object.assign(new Scalar(key), (UNSEEN.test(key) || key === '<<') && { type: 'QUOTE_DOUBLE' })
}

function fitsOnALine(parts: readonly unknown[]): boolean {
  let length = 0
  return parts.every((part) => {
    if (!(part instanceof Scalar) || part.type === 'BLOCK_LITERAL') return false
    length += String(part.value).length + 2
    return length <= LONGEST_INLINE
  })
}

/** In the schema's order, so that equal documents give equal text. A field reads from its source to its target. */
function keysOf(value: Readonly<Record<string, unknown>>, schema: Schema | undefined): string[] {
  const [object] = objectsFor(schema, value)
  if (!object) return Object.keys(value)
  const keys = Object.keys(object.shape)
  return keys[0] === 'target'
    ? ['source', 'constant', ...keys.filter((key) => key !== 'source' && key !== 'constant')]
    : keys
}

/** Options are written as they are: one that a table repeats may be there to undo its node's. */
function write(value: unknown, schema: Schema | undefined, path: Path, escapes: boolean): Written {
  if (Array.isArray(value)) {
    const list = new YAMLSeq()
    const element = childSchema(schema, value, 0)
    list.items = value.map((item, index) => write(item ?? null, element, [...path, index], escapes))
    list.flow = fitsOnALine(list.items)
    return list
  }
  if (!isRecord(value))
    return scalarOf(escapes && typeof value === 'string' && isReference(path) ? escapeVariables(value) : value, path)
  const map = new YAMLMap()
  for (const key of keysOf(value, schema)) {
    const [item, child] = [value[key], childSchema(schema, value, key)]
    // Where `edges` is left out, a source is joined to the sink after it.
    const isImplied = sameValue(item, defaultOf(child)) && !(path.length === 0 && key === 'edges')
    if (item !== undefined && !isImplied)
      map.items.push(new Pair(keyOf(key), write(item, child, [...path, key], escapes)))
  }
  const isLine = path[0] === 'layout' ? path.length === 2 : typeof path.at(-1) === 'number' && path[0] !== 'notes'
  const isOpen = (path[0] === 'nodes' && path.length === 2) || (path.at(-2) === 'tables' && path.length === 4)
  map.flow = isLine && !isOpen && fitsOnALine(map.items.flatMap(({ key, value: item }) => [key, item]))
  return map
}

function textOf(root: Written): string {
  const document = new Document()
  document.contents = root
  return document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true })
    .replace(UNESCAPED, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

/** The document alone, for `readJobText`. */
export function writeJobText(document: JobDocument): string {
  return textOf(write(document, jobDocumentSchema, [], false))
}

/** For `readJobFile`. The connections are by the names that the document gives them, and are written as they are. */
export function writeJobFile(document: JobDocument, connections: Readonly<Record<string, object>>): string {
  return textOf(write({ connections }, undefined, [], false)) + textOf(write(document, jobDocumentSchema, [], true))
}
