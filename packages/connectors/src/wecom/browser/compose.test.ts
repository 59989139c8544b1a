import { parseTypeText, type TableOptions } from '@penstock/core'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Composer, showMessage } from './compose.ts'
import { pieces } from './content.ts'

function sample(
  types: Record<string, string>,
  rows: (string | null)[][],
  options: TableOptions = {},
  timeZone = 'UTC',
) {
  const columns = Object.entries(types).map(([name, type]) => ({ name, type: parseTypeText(type)! }))
  return { table: 'alarms', columns, rows, options, timeZone }
}
const texts = (...given: Parameters<typeof sample>): string[] => showMessage(sample(...given)).map(({ text }) => text)

test.each([
  ['timestamp', '2022-08-03 01:38:49.25', 'Asia/Shanghai', '2022-08-03T01:38:49.25'],
  ['instant', '2022-08-03 17:38:49.000001+00', 'Asia/Shanghai', '2022-08-04T01:38:49.000001+08:00'],
  ['instant', '2022-01-01 01:00:00+00', 'America/St_Johns', '2021-12-31T21:30:00-03:30'],
  ['instant', '2022-08-03 01:38:49+00', 'UTC', '2022-08-03T01:38:49Z'],
  ['instant', '1880-01-01 00:00:00+00', 'Asia/Shanghai', '1880-01-01T00:00:00Z'],
  ['instant', 'infinity', 'Asia/Shanghai', 'infinity'],
  ['text', '2022-08-03 01:38:49', 'UTC', '2022-08-03 01:38:49'],
  ['date', null, 'UTC', 'null'],
])('%s %s reads, in %s, as %s', (type, value, zone, shown) => {
  expect(texts({ at: type }, [[value]], {}, zone)).toEqual([`at: ${shown}`])
})

test('a template is filled once, so a value is never taken for a placeholder', () => {
  const options = { title: '{{count}} in {{table}}', template: '{{ A }} $& {{b}}', rowsPerMessage: 2 }
  const rows = [
    ['{{b}}', '$1'],
    ['x', null],
    ['third', ''],
  ]
  expect(texts({ a: 'text', b: 'text' }, rows, options)).toEqual(['2 in alarms\n{{b}} $& $1\nx $& null'])
  expect(() => texts({ a: 'text' }, rows, { template: '{{nope}}' })).toThrow('{{nope}}, and there is no such field')
})

test('no text mentions anyone, even with the template’s help, and addresses stay as they are', () => {
  const row = ['<@wangqing> @all @ALL @所有人 ops@allied.example', '@li>', 'all']
  expect(texts({ a: 'text', b: 'text', c: 'text' }, [row], { template: '{{a}} <{{b}} @{{c}}' })).toEqual([
    '<＠wangqing> ＠all ＠ALL ＠所有人 ops@allied.example <＠li> ＠all',
  ])
  const long = `${'x'.repeat(2_044)}@allied`
  expect([...pieces(long)]).toEqual(['x'.repeat(2_044), '@allied'])
})

test('pieces fit, lose nothing, and end between characters', async () => {
  const character = fc.constantFrom('a', '\n', '告', '😀', 'e\u0301', '👨‍👩‍👧', '🇨🇳')
  const runs = fc.array(fc.tuple(character, fc.nat(900)), { maxLength: 8 })
  const property = fc.asyncProperty(runs, async (given) => {
    const characters = given.flatMap(([text, count]) => Array<string>(count).fill(text))
    let end = 0
    const ends = new Set(characters.map(({ length }) => (end += length)))
    const parts = [...pieces(characters.join(''))]
    expect(parts.join('')).toBe(characters.join(''))
    end = 0
    for (const part of parts) {
      expect(Buffer.byteLength(part)).toBeLessThanOrEqual(2_048)
      expect(ends.has((end += part.length))).toBe(true)
    }
  })
  await fc.assert(property, { seed: 1, numRuns: 100 })
  expect([...pieces('a'.repeat(2_048))]).toHaveLength(1)
  expect([...pieces(`e${'\u0301'.repeat(1_500)}`)]).toHaveLength(2)
})

test('a digest holds as many whole rows as fit, and a long row goes alone', () => {
  const rows = [600, 600, 600, 600, 3_000, 1, 1, 1, 1, 1].map((length) => ['x'.repeat(length)])
  const drafts = new Composer(sample({ a: 'text' }, rows, { rowsPerMessage: 4 })).drafts(rows)
  expect([...drafts].map((draft) => draft.rows)).toEqual([3, 1, 1, 4, 1])
})

test('a row that is empty, or that would take over a minute to send, is rejected', () => {
  expect(() => texts({ a: 'text' }, [[' ']], { template: '{{a}}' })).toThrow('would be empty')
  expect(texts({ a: 'text' }, [['x'.repeat(40_000)]])).toHaveLength(20)
  expect(() => texts({ a: 'text' }, [['x'.repeat(41_000)]])).toThrow('more than 20 messages')
})
