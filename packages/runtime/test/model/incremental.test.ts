// PENSTOCK_MODEL_HISTORIES sets the number of histories. PENSTOCK_MODEL_SEED replays one.
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { CURSOR_KINDS } from './cursor-kinds.ts'
import { History, settingOf, type SimplerRule } from './history.ts'

const { PENSTOCK_MODEL_SEED: replayed, PENSTOCK_MODEL_HISTORIES: count = 2 * CURSOR_KINDS.length } = process.env
const seeds = replayed ? [Number(replayed)] : Array.from({ length: Number(count) }, (_, seed) => seed)

describeWith(['mariadb', 'postgres'], 'incremental sync', () => {
  for (const seed of seeds) {
    const { kind, from, to, mode, shape } = settingOf(seed)
    test(`keeps its promise in history ${seed}: ${from} to ${to}, ${mode}, ${shape}, by ${kind.name}`, async () => {
      await new History(seed).play()
      expect.hasAssertions()
    })
  }

  test.skipIf(replayed).for<[string, SimplerRule]>([
    ['no lookback', { lookback: { seconds: 0 } }],
    ['the target’s greatest cursor in place of a bound', { adopts: true }],
  ])('would lose rows in history 0 with %s', async ([, rule]) => {
    await expect(new History(0, rule).play()).rejects.toThrow(/PENSTOCK_MODEL_SEED=0\b[^]*missing: id/)
  })
})
