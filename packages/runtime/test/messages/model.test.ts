// Random histories with ties, duplicates, late commits, updates, deletes, refusals and kills, held against a plain count.
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { refusal, Rig, type Row } from './rig.ts'

const LOOKBACK = 3
const text = fc.constantFrom('a', 'b', 'c')
const step = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({ kind: fc.constant('insert'), late: fc.option(fc.nat(LOOKBACK), { freq: 8 }), text }),
  },
  { weight: 2, arbitrary: fc.record({ kind: fc.constant('tick'), by: fc.integer({ min: 1, max: 5 }) }) },
  fc.record({ kind: fc.constant('update'), row: fc.nat(), text }),
  fc.record({ kind: fc.constant('delete'), row: fc.nat() }),
  fc.record({ kind: fc.constant('run') }),
  fc.record({ kind: fc.constant('refuse'), after: fc.nat(3) }),
  fc.record({ kind: fc.constant('kill'), after: fc.nat(8) }),
)
const history = fc.record({
  steps: fc.array(step, { minLength: 15, maxLength: 60 }),
  writers: fc.integer({ min: 1, max: 3 }),
  rowsPerMessage: fc.integer({ min: 1, max: 3 }),
})

function countsOf(rows: readonly Row[]): Map<string, number> {
  const groups = Map.groupBy(rows, (row) => `${row.tick} ${row.text}`)
  return new Map([...groups].map(([key, same]) => [key, same.length]))
}

test('each version of a row is sent once, and again only if a kill found it on its way', async () => {
  let [resent, sent] = [0, 0]
  const property = fc.asyncProperty(history, async ({ steps, writers, rowsPerMessage }) => {
    const rig = Object.assign(new Rig(), { writers, rowsPerMessage })
    /** The most copies of each row that any run could have seen. */
    const mostSeen = new Map<string, number>()
    let [now, mayRepeat] = [100, 0]
    for (const next of [...steps, { kind: 'run' } as const]) {
      if (next.kind === 'insert')
        rig.rows.push({ tick: next.late === null ? null : String(now - next.late), text: next.text })
      else if (next.kind === 'tick') now += next.by
      else if (next.kind === 'update' && rig.rows.length > 0)
        rig.rows[next.row % rig.rows.length] = { tick: String(now), text: next.text }
      else if (next.kind === 'delete') rig.rows.splice(next.row % (rig.rows.length || 1), 1)
      if (next.kind !== 'run' && next.kind !== 'refuse' && next.kind !== 'kill') continue

      let allowed = next.kind === 'refuse' ? next.after : Infinity
      rig.onMessage = () => (allowed-- > 0 ? undefined : Promise.reject(refusal('transient')))
      rig.store.writesLeft = next.kind === 'kill' ? next.after : Infinity
      const before = rig.received.length
      const report = await rig.run({ source: { cursor: 'tick', lookback: { steps: LOOKBACK } } })
      if (rig.store.writesLeft < 0) mayRepeat += writers * rowsPerMessage
      else if (allowed >= 0) expect(report.status).toBe('succeeded')
      expect(report.tables[0]?.written ?? 0).toBe(rig.received.length - before)

      const [present, received] = [countsOf(rig.rows), countsOf(rig.received)]
      for (const [key, count] of present) mostSeen.set(key, Math.max(count, mostSeen.get(key) ?? 0))
      if (report.status === 'succeeded')
        for (const [key, count] of present) expect(received.get(key) ?? 0).toBeGreaterThanOrEqual(count)
      const repeats = [...received].reduce((sum, [key, count]) => sum + Math.max(0, count - mostSeen.get(key)!), 0)
      expect(repeats).toBeLessThanOrEqual(mayRepeat)
      resent += repeats
    }
    sent += rig.received.length
  })
  await fc.assert(property, { seed: 6, numRuns: 150 })
  // The histories do reach both cases.
  expect(resent).toBeGreaterThan(0)
  expect(sent).toBeGreaterThan(1_000)
})
