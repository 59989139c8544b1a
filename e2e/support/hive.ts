import { scratchHive, skipReason, type ScratchHive } from '@penstock/testing'
import { test as base } from './fixtures.ts'

export const test = base.extend<{ hive: ScratchHive }>({
  hive: [
    async ({ context }, use, info) => {
      const unavailable = await skipReason(['hive', 'hdfs'])
      base.skip(Boolean(unavailable), unavailable)
      const hive = await scratchHive({ on: 'hdfs' })
      await use(hive)
      if (info.status === 'passed') await Promise.all(context.pages().map((page) => page.close()))
      await hive.drop()
    },
    { timeout: 600_000 },
  ],
})
