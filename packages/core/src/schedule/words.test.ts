import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseCron } from './cron.ts'
import { cronOf, PATTERN_KINDS, patternOf } from './pattern.ts'
import { describeCron } from './words.ts'

test.each([
  ['30 2 * * *', 'Every day at 02:30', '每天 02:30'],
  ['15 0 8,20 * * ?', 'Every day at 08:00:15 and 20:00:15', '每天 08:00:15、20:00:15'],
  ['*/5 * * * * ?', 'Every 5 seconds', '每 5 秒'],
  ['* * * * *', 'Every minute', '每分钟'],
  ['0 0 * * * ? *', 'Every hour', '每小时'],
  ['5 */2 * * *', 'At minute 5, every 2 hours', '每 2 小时，第 5 分'],
  ['*/25 * * * *', 'At minutes 0, 25 and 50, every hour', '每小时，第 0、25、50 分'],
  ['*/10 0 * * * ?', 'Every 10 seconds, in minute 0', '第 0 分，每 10 秒'],
  ['* 0 * * *', 'Every minute, in hour 0', '0 点，每分钟'],
  [
    '*/15 9-17 * * 1-5',
    'Every 15 minutes, in hours 9 to 17, on Monday to Friday',
    '每周一至周五，9 至 17 点，每 15 分钟',
  ],
  ['0 0 3 ? * 1,7', 'At 03:00, on Saturday and Sunday', '每周六、周日，03:00'],
  ['0 0 3 LW * ?', 'At 03:00, on the last weekday of the month', '每月最后一个工作日，03:00'],
  ['0 0 3 L-3 * ?', 'At 03:00, on day 4 from the end of the month', '每月倒数第 4 天，03:00'],
  ['0 0 3 15W * ?', 'At 03:00, on the weekday nearest to day 15 of the month', '每月离 15 日最近的工作日，03:00'],
  [
    '0 0 3 ? 1 6#3 2031',
    'At 03:00, on the third Friday of the month, in January, in 2031',
    '2031 年，1 月，每月第 3 个周五，03:00',
  ],
  ['0 3 1 * MON', 'At 03:00, on day 1 of the month and on Monday', '每月 1 日以及每周一，03:00'],
  ['0 3 */20 * MON', 'At 03:00, on days 1 and 21 of the month if that falls on Monday', '每月 1、21 日且逢周一，03:00'],
])('"%s" in words', (cron, en, zh) => {
  expect(describeCron(parseCron(cron))).toEqual({ en, zh })
})

test('what a form builds is read back as the same pattern', async () => {
  const patterns = fc.record({
    kind: fc.constantFrom(...PATTERN_KINDS),
    every: fc.constantFrom(1, 2, 3, 4, 6, 12),
    hour: fc.nat(23),
    minute: fc.nat(59),
    weekdays: fc.subarray([0, 1, 2, 3, 4, 5, 6], { minLength: 1 }),
    day: fc.constantFrom('1', '31', 'L', 'LW'),
    nth: fc.constantFrom(1, 5, 'last' as const),
  })
  await fc.assert(
    fc.property(patterns, (pattern) => {
      const read = patternOf(parseCron(cronOf(pattern)))
      expect(read && [read.kind, cronOf(read)]).toEqual([pattern.kind, cronOf(pattern)])
    }),
    { seed: 8 },
  )
})

test.each([
  '*/7 * * * *',
  '0 2 1 * MON',
  '0 2 1,15 * *',
  '0 2 * 1 *',
  '5 0 2 * * ?',
  '0 0 2 L-1 * ?',
  '0 0 2 * * ? 2031',
])('"%s" has no pattern, so a form cannot change its meaning', (cron) =>
  expect(patternOf(parseCron(cron))).toBeUndefined(),
)
