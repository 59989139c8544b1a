import { parseTypeText, type LogicalType } from '@penstock/core'
import { expect } from 'vitest'
import { byId, failureCode, notes, type Checks, type SourceBench } from './bench.ts'
import type { ReadOnlySubject, Texts } from './driver.ts'
import { SAMPLES } from './sink-checks.ts'

type Sample = readonly [LogicalType, string, string]

const sample = (type: string, first: string, second: string): Sample => [parseTypeText(type)!, first, second]

/** With the types that a system of tables may lack. */
export const ALL_SAMPLES: Readonly<Record<string, Sample>> = {
  ...SAMPLES,
  boolean: sample('boolean', 'true', 'false'),
  instant: sample('instant(9)', '1969-12-31 23:59:59.999999999+00', '2124-01-01 00:00:00+00'),
  array: sample('array<int64>', '[]', '[9223372036854775807,null]'),
  map: sample('map<text,decimal(20,2)>', '{}', '{"a":123456789012345678.90}'),
  struct: sample('struct<a:text,b:array<date>>', '{"a":null,"b":null}', '{"a":"x","b":["2024-02-29"]}'),
}

/** Two rows of values, and one of NULLs. The first column is never NULL. */
export function sampleRows(samples: readonly Sample[]): Texts[] {
  return [
    samples.map(([, first]) => first),
    samples.map(([, , second]) => second),
    samples.map((_, i) => (i === 0 ? '3' : null)),
  ]
}

export const READ_ONLY_CHECKS: Checks<SourceBench<ReadOnlySubject>> = {
  async 'each table is described by its own options, and one at fault stops no other'(bench) {
    await bench.subject.createNotes(bench.awkwardName, notes(1, 2))
    const [missing, made] = await bench.endpoint.catalog.describeTables(['missing', bench.awkwardName], bench.purpose)
    expect(made).toMatchObject({
      name: bench.awkwardName,
      kind: 'table',
      columns: [
        { name: 'id', type: { kind: 'int' } },
        { name: 'note', type: { kind: 'text' }, nullable: true },
      ],
    })
    expect(made?.unreadable).toBeUndefined()
    expect(missing?.unreadable?.remedy).toBeDefined()
    expect(await failureCode(bench.read({ schema: missing! }))).toBe(missing?.unreadable?.code)
  },

  async 'every logical type is read exactly'(bench) {
    const samples = Object.entries(ALL_SAMPLES).map(([name, [type, ...texts]]): Sample => [
      type,
      ...(bench.driver.samples?.[name] ?? texts),
    ])
    const types = Object.fromEntries(Object.entries(ALL_SAMPLES).map(([name, [type]]) => [name, type]))
    await bench.subject.createTable('types', types, sampleRows(samples))
    expect(byId(await bench.read({ schema: await bench.describe('types') }))).toEqual(sampleRows(samples))
  },

  async 'a description and its splits are plain JSON, from which another process reads the same rows'(bench) {
    const relation = await bench.notesTable('shared', notes(1, 9))
    const { splits } = await bench.endpoint.source.open(relation, { count: 2 })
    const sent = JSON.parse(JSON.stringify({ relation, splits })) as {
      relation: typeof relation
      splits: typeof splits
    }
    bench.endpoint = await bench.open()
    const parts = await Promise.all(sent.splits.map((split) => bench.read(sent.relation, { split })))
    expect(parts.flat()).toEqual(notes(1, 9))
  },
}
