import { expect, test } from 'vitest'
import { checkJob } from './check.ts'
import { Parameters } from './parameters.ts'
import { databaseSyncJob } from './template.ts'

function parametersAt(time: string, values: Record<string, string> = {}, timeZone = 'Asia/Shanghai', given = {}) {
  const parameters = Object.entries(values).map(([name, value]) => ({ name, value }))
  return new Parameters({ parameters, settings: { timeZone } }, { time: Date.parse(time), parameters: given })
}

test.each([
  ['${system.biz.date}', '20220825'],
  ['${system.biz.curdate}', '20220826'],
  ['${system.datetime}', '20220826003005'],
  ['$[yyyyMMdd-1]', '20220825'],
  ['$[yyyy-MM-dd]', '2022-08-26'],
  ['$[yyyy-MM-dd-1]', '2022-08-25'],
  ['$[yyyyMMdd+7*2]', '20220909'],
  ['$[HHmmss-1/24]', '233005'],
  ['$[yyyy-MM-dd HH:mm:ss+45/24/60]', '2022-08-26 01:15:05'],
  ["$[yyyy-MM-dd'T'HH]", '2022-08-26T00'],
  ['$[yyyy年M月d日]', '2022年8月26日'],
  ['$[add_months(yyyyMMdd,12*2)]', '20240826'],
  ['$[add_months(yyyyMMdd,-12*1)]', '20210826'],
  ['$[month_begin(yyyyMMdd,0)]', '20220801'],
  ['$[month_end(yyyyMMdd,1)]', '20220901'],
  ['$[week_begin(yyyyMMdd,0)]', '20220822'],
  ['$[week_end(yyyyMMdd,-1)]', '20220827'],
  ['$[timestamp(yyyyMMddHHmmss)]', '1661445005'],
  ['$[timestamp(yyyyMMddHHmmss-1)]', '1661358605'],
  ['$[this_day(yyyy-MM-dd)]', '2022-08-26'],
  ['$[last_day(yyyy-MM-dd)]', '2022-08-25'],
  ['$[year_week(yyyy-MM-dd)]', '2022-34'],
  ['$[year_week(yyyy-MM-dd,5)]', '2022-35'],
  ['$[month_first_day(yyyy-MM-dd,-1)]', '2022-07-01'],
  ['$[month_last_day(yyyy-MM-dd,-1)]', '2022-07-31'],
  ['$[week_first_day(yyyy-MM-dd,-1)]', '2022-08-15'],
  ['$[week_last_day(yyyy-MM-dd,-1)]', '2022-08-21'],
  ['$[0].a $[*] $[last] $$[0] $$[yyyy] $${x} $1', '$[0].a $[*] $[last] $$[0] $[yyyy] ${x} $1'],
])('at half past midnight on 26 August 2022 in Shanghai, %s is %s', (text, expected) => {
  expect(parametersAt('2022-08-26T00:30:05+08:00').fill(text)).toBe(expected)
})

test('months are cut to their length, weeks belong to the year of their Thursday, and days follow the calendar', () => {
  expect(parametersAt('2024-03-31T12:00+08:00').fill('$[add_months(yyyyMMdd,-1)]')).toBe('20240229')
  expect(parametersAt('2021-01-01T12:00+08:00').fill('$[year_week(yyyyMMdd)]')).toBe('202053')
  // The day before had 23 hours.
  const afterChange = parametersAt('2025-03-10T00:30-04:00', {}, 'America/New_York')
  expect(afterChange.fill('$[yyyyMMdd-1] $[yyyyMMddHH-23/24]')).toBe('20250309 2025030900')
})

test('a value may use those before it, and a run may replace any', () => {
  const values = { day: '${system.biz.date}', path: 'in/${day}' }
  const at = '2022-08-26T12:00+08:00'
  expect(parametersAt(at, values).values).toEqual({ day: '20220825', path: 'in/20220825' })
  expect(parametersAt(at, values, 'UTC', { day: '$[yyyy]' }).values.path).toBe('in/2022')
  expect(parametersAt(at, values, 'UTC', { 'system.biz.date': '1' }).values.path).toBe('in/1')
  expect(() => parametersAt(at, values, 'UTC', { dya: '1' })).toThrow(/no parameter "dya".*day, path/)
})

test.each([
  [false, "a = '${v}'", String.raw`a = 'x''\ or ''1'`],
  [true, "a = '${v}'", String.raw`a = 'x\'\\ or \'1'`],
  [false, 'a = ${v}', String.raw`a = 'x''\ or ''1'`],
  [false, "a = E'${v}'", String.raw`a = E'x\'\\ or \'1'`],
  [false, "'it''s' || '%${v}%' -- it's ${v}", String.raw`'it''s' || '%x''\ or ''1%' -- it's `],
  [true, 'select 1-${n}, `t_${w}`.c from t_${w} limit ${w}', 'select 1-(-5), `t_2024`.c from t_2024 limit 2024'],
])('in SQL a value stays a value (backslashes %s): %s', (backslashEscapes, sql, expected) => {
  const parameters = parametersAt('2022-08-26', { v: String.raw`x'\ or '1`, n: '-5', w: '2024' })
  expect(parameters.fillSql(sql, { backslashEscapes })).toBe(expected)
  expect(() => parameters.fillSql('select * from t_${v}', { backslashEscapes })).toThrow(/only letters/)
})

test('in SQL a leading zero makes a string, and a backslash cannot undo an escape', () => {
  const parameters = parametersAt('2022-08-26', { code: '007', half: '0.5', v: "' or 1 -- " })
  const mysql = { backslashEscapes: true }
  expect(parameters.fillSql('a = ${code} and b = ${half}', mysql)).toBe("a = '007' and b = 0.5")
  expect(parameters.fillSql("p = 'C:\\\\${code}'", mysql)).toBe("p = 'C:\\\\007'")
  expect(() => parameters.fillSql("p = 'C:\\${v}'", mysql)).toThrow(/backslash/)
  expect(() => parameters.fillSql("p = E'C:\\${v}'", { backslashEscapes: false })).toThrow(/backslash/)
})

test.each([
  ["day = '${typo}'", /no parameter "typo"/],
  ["day = '$[YYYYMMDD]'", /not a time expression/],
  ["day = '$[yyyyMMdd-1/0]'", /not a time expression/],
  ["day = '$[next_day(yyyyMMdd)]'", /not a time expression/],
])('a job with the filter %s cannot run', (filter, reason) => {
  const job = databaseSyncJob({
    source: { connection: 'a', tables: [{ name: 't', filter }] },
    sink: { connection: 'b' },
  })
  expect(checkJob(job).map(({ message }) => message.en)).toEqual([expect.stringMatching(reason)])
})
