// Job documents of every node kind, with text that is awkward for YAML. Few of them could run.
import * as fc from 'fast-check'
import * as z from 'zod'
import { jobDocumentSchema, TRANSFORM_KINDS, type JobDocument } from '../../job/document.ts'
import { specOf } from '../../transform/specs.ts'

const AWKWARD = [
  ...'no yes null ~ true 007 1e3 0x1F 1.50 .inf 1_000 12:30 2024-01-31 << --- ... __proto__ constructor'.split(' '),
  ...'${name} $${name} $$${a} ${system.biz.date} $[yyyyMMdd] *a &a !a %a @a `a |a >a #a [a] {a} a,b 订单 😀'.split(' '),
  ...`a: b;a #b;- a;? a;it's;"a";a\\nb; ;  ;\n;\n\n;\r\n;\t;\0;\u001B;\u007F;\u0085;\u00A0;\u2028;\uFEFF;\uD800`.split(
    ';',
  ),
  'select *\n  from t\nwhere a = 1',
  'x'.repeat(70),
]

export const awkwardText: fc.Arbitrary<string> = fc.oneof(
  { weight: 3, arbitrary: fc.constantFrom(...AWKWARD) },
  { weight: 3, arbitrary: fc.array(fc.constantFrom(...AWKWARD, 'a'), { maxLength: 4 }).map((parts) => parts.join('')) },
  fc.string({ unit: 'binary', maxLength: 6 }),
)

const double = fc.double({ noNaN: true, noDefaultInfinity: true })
const key = fc.oneof(awkwardText, fc.constantFrom('name', 'value', 'rows', 'choices', 'port', 'id'))
const anyJson = fc.letrec<{ json: unknown }>((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(awkwardText, double, fc.integer(), fc.boolean(), fc.constant(null)),
    fc.array(tie('json'), { maxLength: 3 }),
    fc.array(fc.tuple(key, tie('json')), { maxLength: 3 }).map(Object.fromEntries),
  ),
})).json

/** For text that has a form of its own. */
const WELL_FORMED = fc.constantFrom('name', 'a', 'day', 'yyyy-MM', 'UTC', 'Asia/Shanghai')

function unchecked(schema: z.core.$ZodType): fc.Arbitrary<unknown> {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault)
    return fc.option(valuesOf(schema.unwrap()), { nil: undefined, freq: 2 })
  if (schema instanceof z.ZodNullable) return fc.option(valuesOf(schema.unwrap()))
  if (schema instanceof z.ZodObject)
    return fc.record(Object.fromEntries(Object.entries(schema.shape).map(([name, part]) => [name, valuesOf(part)])))
  if (schema instanceof z.ZodArray) return fc.array(valuesOf(schema.element), { maxLength: 3 })
  if (schema instanceof z.ZodRecord) return fc.dictionary(key, valuesOf(schema.valueType), { maxKeys: 3 })
  if (schema instanceof z.ZodUnion) return fc.oneof(...schema.options.map(valuesOf))
  if (schema instanceof z.ZodEnum) return fc.constantFrom(...schema.options)
  if (schema instanceof z.ZodLiteral) return fc.constant(schema.value)
  if (schema instanceof z.ZodBoolean) return fc.boolean()
  if (schema instanceof z.ZodNumber) return fc.oneof(fc.nat(20), double)
  if (schema instanceof z.ZodString) return fc.oneof({ weight: 4, arbitrary: awkwardText }, WELL_FORMED)
  return anyJson
}

/** It follows the schema, so a new setting is tested without a word here. */
function valuesOf(schema: z.core.$ZodType): fc.Arbitrary<unknown> {
  return unchecked(schema).filter((value) => z.safeParse(schema, value).success)
}

const transformNode = fc.oneof(
  ...TRANSFORM_KINDS.map((transform) =>
    fc.record({
      id: valuesOf(z.string().min(1).max(255)),
      kind: fc.constant('transform'),
      transform: fc.constant(transform),
      options: valuesOf(specOf(transform).options),
    }),
  ),
)

/** As the studio stores them: through JSON, and parsed. */
export const jobDocuments: fc.Arbitrary<JobDocument> = fc
  .tuple(valuesOf(jobDocumentSchema) as fc.Arbitrary<JobDocument>, fc.array(transformNode, { maxLength: 3 }))
  .map(([document, transforms]) =>
    jobDocumentSchema.parse(JSON.parse(JSON.stringify({ ...document, nodes: [...document.nodes, ...transforms] }))),
  )
