// Which part of the schemas governs each part of a job.
import * as z from 'zod'
import type { ManifestOf } from '../job/check-capabilities.ts'
import { TRANSFORM_KINDS, type TransformKind } from '../job/document.ts'
import { specOf } from '../transform/specs.ts'

export type Schema = z.core.$ZodType

export function isRecord(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function bare(schema: Schema | undefined): Schema | undefined {
  const isWrapper =
    schema instanceof z.ZodOptional ||
    schema instanceof z.ZodDefault ||
    schema instanceof z.ZodPrefault ||
    schema instanceof z.ZodNullable
  return isWrapper ? bare(schema.unwrap()) : schema
}

/** The kinds of object that `value` may be: one, unless it is a node that does not yet say its kind. */
export function objectsFor(schema: Schema | undefined, value: unknown): z.ZodObject[] {
  const inner = bare(schema)
  if (inner instanceof z.ZodObject) return [inner]
  if (!(inner instanceof z.ZodUnion)) return []
  const objects = inner.options.filter((option) => option instanceof z.ZodObject)
  const kind = isRecord(value) ? value.kind : undefined
  const chosen = objects.filter(({ shape }) => shape.kind instanceof z.ZodLiteral && shape.kind.value === kind)
  return chosen.length > 0 ? chosen : objects
}

/** For the part of `value` under `key`. */
export function childSchema(schema: Schema | undefined, value: unknown, key: string | number): Schema | undefined {
  const inner = bare(schema)
  if (inner instanceof z.ZodArray) return inner.element
  if (inner instanceof z.ZodRecord) return inner.valueType
  return objectsFor(inner, value).find(({ shape }) => Object.hasOwn(shape, key))?.shape[key]
}

const defaults = new WeakMap<Schema, unknown>()

/** What a key that is left out becomes. */
export function defaultOf(schema: Schema | undefined): unknown {
  if (!schema) return undefined
  if (!defaults.has(schema)) defaults.set(schema, z.safeParse(schema, undefined).data)
  return defaults.get(schema)
}

/** What the `options` of a node, or of its tables, may be. The node may be half written. */
export function optionsSchemaOf(node: unknown, manifestOf: ManifestOf): z.ZodObject | undefined {
  if (!isRecord(node)) return undefined
  const { kind, transform, connection } = node
  if (TRANSFORM_KINDS.includes(transform as TransformKind)) return specOf(transform as TransformKind).options
  const isEnd = (kind === 'source' || kind === 'sink') && typeof connection === 'string'
  return isEnd ? manifestOf(connection)?.[kind]?.options : undefined
}

/** Equality of JSON values. The order of keys does not count, nor does a key that is undefined. */
export function sameValue(one: unknown, other: unknown): boolean {
  if (one === other) return true
  if (Array.isArray(one) && Array.isArray(other))
    return one.length === other.length && one.every((item, index) => sameValue(item, other[index]))
  if (!isRecord(one) || !isRecord(other)) return false
  const [keys, otherKeys] = [one, other].map((record) => Object.keys(record).filter((key) => record[key] !== undefined))
  return (
    keys!.length === otherKeys!.length &&
    keys!.every((key) => Object.hasOwn(other, key) && sameValue(one[key], other[key]))
  )
}
