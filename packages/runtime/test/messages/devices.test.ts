import { scratchIotdb, wecomStandIn } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { jobOf } from '../support/job.ts'

const [MINUTE, HOUR] = [60_000, 3_600_000]
const NOON = Date.parse('2024-01-01T12:00Z')
const [LIVE, BEHIND, FRESH] = ["'a', 'x'", "'a', null", "null, 'x'"]

describeWith(['iotdb', 'series-clients'], 'alerts from a time series', () => {
  test('a device that is hours behind, or new with old points, is sent once like any other', async () => {
    const [{ table, drop }, robot] = [await scratchIotdb(), await wecomStandIn()]
    onTestFinished(drop)
    onTestFinished(robot.close)
    const name = `${table.prefix}alarms`
    await table.sql(`create table ${name} (g string tag, h string tag, v int32 field)`)
    const add = (...points: [tags: string, time: number, value: number][]) =>
      table.sql(...points.map(([tags, time, value]) => `insert into ${name} values (${time}, ${tags}, ${value})`))
    const job = jobOf(table, robot, {
      source: { tables: [{ name, cursor: 'time' }] },
      sink: { firstRun: 'from-now', options: { template: '{{v}}' } },
    })
    const sent = async () => {
      const before = robot.messages.length
      await job.ok()
      return robot.messages
        .slice(before)
        .map(({ content }) => Number(content))
        .sort((a, b) => a - b)
    }

    await add(
      [LIVE, NOON - 15 * MINUTE, 1],
      [LIVE, NOON, 2],
      [BEHIND, NOON - 6 * HOUR, 3],
      [BEHIND, NOON - 5 * HOUR, 4],
    )
    expect(await sent()).toEqual([])
    await add(
      [LIVE, NOON - MINUTE, 5],
      [LIVE, NOON + 15 * MINUTE, 6],
      [BEHIND, NOON - 4 * HOUR, 7],
      [FRESH, NOON - 99 * HOUR, 8],
    )
    expect(await sent()).toEqual([5, 6, 7, 8])
    expect(await sent()).toEqual([])
    await add([BEHIND, NOON - 4 * HOUR + MINUTE, 9])
    expect(await sent()).toEqual([9])
    expect(await sent()).toEqual([])
  })
})
