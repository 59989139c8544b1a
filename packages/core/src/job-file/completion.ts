// What may be typed at a place in a job's text, which need not parse.
import { isMap, isScalar, isSeq, stringify } from 'yaml'
import * as z from 'zod'
import type { Manifest } from '../connector/manifest.ts'
import { optionFields, type OptionField } from '../connector/options.ts'
import { jobDocumentSchema, TRANSFORM_KINDS, type JobNode, type TransformKind } from '../job/document.ts'
import { inputsOf, outputsOf, PORT_LABELS } from '../job/graph.ts'
import { say, type Localized } from '../localized.ts'
import { specOf } from '../transform/specs.ts'
import type { Path } from './faults.ts'
import { bare, childSchema, isRecord, objectsFor, optionsSchemaOf, type Schema } from './schema-walk.ts'
import { keyText, YamlSource } from './yaml-source.ts'

export interface Suggestion {
  readonly label: string
  /** As it is written in YAML. */
  readonly text: string
  /** For a key: what kind of value follows it. */
  readonly opens?: 'value' | 'map' | 'list'
  readonly required?: boolean
  readonly title?: Localized
  readonly help?: Localized
}

export interface Suggestions {
  /** They replace the text from here to the cursor. */
  readonly from: number
  readonly path: Path
  readonly items: readonly Suggestion[]
}

const HERE = '\uE000'
const WORD_BEFORE = /[^\s:,[\]{}"'#]*$/

/** The text's values without any check, and the path to the mark. */
function sketch(source: YamlSource): { root: unknown; path?: Path } {
  let path: Path | undefined
  const valueOf = (node: unknown, at: Path): unknown => {
    if (isSeq(node)) return node.items.map((item, index) => valueOf(item, [...at, index]))
    if (isScalar(node) && node.source === HERE) path = at
    if (!isMap(node)) return isScalar(node) ? node.source : undefined
    const entries = node.items.map(({ key, value }) => {
      const name = keyText(key) ?? ''
      if (name === HERE) path = at
      return [name, valueOf(value, [...at, name])]
    })
    return Object.fromEntries(entries)
  }
  const root = valueOf(source.root, [])
  return { root, path }
}

function partOf(value: unknown, key: string | number): unknown {
  return typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined
}

function choice(label: string, title?: Localized, help?: Localized): Suggestion {
  const text = /[,[\]{}\n]/.test(label) ? JSON.stringify(label) : stringify(label, { lineWidth: 0 }).trimEnd()
  return { label, text, title, help }
}

function keysOf(objects: readonly z.ZodObject[], written: unknown, fields: readonly OptionField[]): Suggestion[] {
  const [first, ...others] = objects
  return Object.entries<z.ZodType>(first!.shape)
    .filter(([key]) => others.every(({ shape }) => key in shape) && !(isRecord(written) && key in written))
    .map(([key, schema]) => {
      const inner = bare(schema)
      const isNested = inner instanceof z.ZodObject || inner instanceof z.ZodRecord
      const field = fields.find(({ name }) => name === key)
      return {
        ...choice(key, field?.label, field?.help),
        opens: inner instanceof z.ZodArray ? 'list' : isNested ? 'map' : 'value',
        required: !schema.safeParse(undefined).success,
      }
    })
}

function valuesOf(schema: Schema | undefined, field: OptionField | undefined): Suggestion[] {
  const inner = bare(schema)
  if (inner instanceof z.ZodBoolean) return ['true', 'false'].map((label) => ({ label, text: label }))
  if (inner instanceof z.ZodEnum) return inner.options.map((value) => choice(String(value), field?.choices?.[value]))
  return []
}

/** The values that the schemas leave open, and the rest of the job or the studio narrows. */
function namesAt(root: unknown, path: Path, connections: ReadonlyMap<string, Manifest>): Suggestion[] | undefined {
  const written = partOf(root, 'nodes')
  const nodes = (Array.isArray(written) ? written : []).filter(
    (node): node is JobNode =>
      isRecord(node) &&
      typeof node.id === 'string' &&
      (node.kind !== 'transform' || TRANSFORM_KINDS.includes(node.transform as TransformKind)),
  )
  const [section, index = 0] = path
  const key = path.at(-1)
  const item = partOf(partOf(root, section ?? ''), index)
  if (section === 'edges' && path.length === 3) {
    const [end, portsOf] = key === 'from' || key === 'fromPort' ? ['from', outputsOf] : ['to', inputsOf]
    if (key === end) {
      const able = nodes.filter((node) => portsOf(node).length > 0)
      return able.map(({ id, label }) => choice(id, label === undefined ? undefined : say(label, label)))
    }
    const node = nodes.find(({ id }) => id === partOf(item, end))
    return node && portsOf(node).map((port) => choice(port, PORT_LABELS[port]))
  }
  if (section === 'settings' && key === 'timeZone')
    return [...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])].map((zone) => choice(zone))
  if (section !== 'nodes' || path.includes('options')) return undefined
  if (key === 'kind') return ['source', 'transform', 'sink'].map((kind) => choice(kind))
  if (key === 'transform') return TRANSFORM_KINDS.map((kind) => choice(kind, specOf(kind).title, specOf(kind).summary))
  if (key !== 'connection') return undefined
  const side = partOf(item, 'kind') === 'sink' ? 'sink' : 'source'
  return [...connections].flatMap(([name, manifest]) =>
    manifest[side] ? choice(name, say(manifest.title, manifest.title)) : [],
  )
}

/** `connections` are by name. Throws a `TextError` for a text beyond the limits. */
export function suggest(
  text: string,
  cursor: number,
  connections: ReadonlyMap<string, Manifest>,
): Suggestions | undefined {
  const line = text.slice(text.lastIndexOf('\n', cursor - 1) + 1, cursor)
  const word = WORD_BEFORE.exec(line.slice(-255))![0]
  const before = line.slice(0, line.length - word.length)
  const isValue = /:\s+$/.test(before.slice(-255))
  if (!isValue && !/^[ -]*$/.test(before) && !/[,[{]\s*$/.test(before.slice(-255))) return undefined
  const from = cursor - word.length
  const rest = text.slice(cursor).replace(/^[^\s:,[\]{}]*/, '')
  const { root, path } = sketch(
    new YamlSource(text.slice(0, from) + HERE + (isValue || rest[0] === ':' ? '' : ': ') + rest),
  )
  if (!path) return undefined

  let schema: Schema | undefined = jobDocumentSchema
  let value = root
  let fields: readonly OptionField[] = []
  let field: OptionField | undefined
  for (const [depth, key] of path.entries()) {
    if (key === 'options' && path.indexOf(key) === depth) {
      const options = optionsSchemaOf(partOf(partOf(root, 'nodes'), path[1]!), (name) => connections.get(name))
      ;[schema, fields] = [options, optionFields({ options })]
    } else {
      schema = childSchema(schema, value, key)
      if (typeof key === 'string') field = fields.find(({ name }) => name === key)
      if (typeof key === 'string') fields = field?.fields ?? []
    }
    value = partOf(value, key)
  }
  const objects = isValue ? [] : objectsFor(schema, value)
  const items =
    objects.length > 0 ? keysOf(objects, value, fields) : (namesAt(root, path, connections) ?? valuesOf(schema, field))
  return { from, path, items }
}
