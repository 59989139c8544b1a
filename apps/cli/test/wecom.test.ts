import { join } from 'node:path'
import { wecomStandIn, type WecomStandIn } from '@penstock/testing'
import { expect, onTestFinished, test, vi } from 'vitest'
import { CANARY, expectExit, Penstock } from './support/penstock.ts'

const example = (name: string): string => join(import.meta.dirname, `../../../examples/${name}.yaml`)
const CONTENT =
  'alarmStatus: firing\\nalarmTime: 2022-08-03 01:38:49\\nalarmContent: The disk usage exceeds the threshold'
const SOON = { timeout: 30_000 }

/** Its key is the canary, which every command's output and state are checked for. */
async function newRobot(): Promise<WecomStandIn> {
  const robot = await wecomStandIn({ key: CANARY })
  onTestFinished(robot.close)
  return robot
}

const syncOf = (rows: number, table: string, to: string): string[] => [
  'sync',
  `--from=generator://?rowCount=${rows}`,
  `--tables=${table}`,
  `--to=${to}`,
]

test('the examples send exactly their text and mentions, and a wrong key is named as the fault', async () => {
  const [robot, penstock] = [await newRobot(), new Penstock()]
  for (const name of ['wecom-alert', 'wecom-mentions'])
    expectExit(await penstock.run(['run', example(name)], { WECOM_URL: robot.url }), 0)
  expect(robot.bodies).toEqual([
    `{"msgtype":"text","text":{"content":"${CONTENT}"}}`,
    `{"msgtype":"text","text":{"content":"${CONTENT}","mentioned_list":["wangqing","@all"],"mentioned_mobile_list":["13800001111","@all"]}}`,
  ])
  expectExit(await penstock.run(syncOf(1, 'sample_orders', `${robot.url}0`)), 1, /knows no robot with this key/)
  expectExit(await penstock.run(syncOf(1, 'sample_orders', `${robot.url}&retyr=1`)), 2, /retyr/)
})

test('after a kill, only the message that was on its way is sent again', async () => {
  const [robot, penstock] = [await newRobot(), new Penstock()]
  const command = syncOf(6, 'sample_customers', `${robot.url}&template={{id}}`)
  const { child, outcome } = penstock.start(command)
  robot.fault = async (posted) => (posted === 2 && child.kill('SIGKILL') ? outcome.then(() => undefined) : undefined)
  await vi.waitUntil(() => robot.messages.length === 3, SOON)
  expectExit(await penstock.run(command), 0, /passed over 2 rows/)
  expect(robot.messages.map(({ content }) => content)).toEqual(['1', '2', '3', '3', '4', '5', '6'])
})

test('processes that share a robot wait together for its next minute, and can be stopped meanwhile', async () => {
  const [robot, penstock] = [await newRobot(), new Penstock()]
  const runs = ['sample_customers', 'sample_orders'].map((table) => penstock.start(syncOf(21, table, robot.url)))
  const logs = ['', '']
  for (const [i, { child }] of runs.entries()) child.stderr!.on('data', (text) => (logs[i] += String(text)))
  await vi.waitUntil(() => logs.every((log) => log.includes('Waiting')), SOON)
  for (const { child } of runs) child.kill('SIGINT')
  for (const { outcome } of runs) expectExit(await outcome, 1, /Stopped/)
  expect(robot.codes).toEqual(Array(20).fill(0))
})
