import type { Client } from '@penstock/studio/client'
import { isActive, type Run } from '@penstock/studio/contract'
import { wecomStandIn } from '@penstock/testing'
import { expect } from '@playwright/test'
import { connect, makeJob, makeSync } from './support/arrange.ts'
import { test } from './support/hive.ts'
import { BACKDATED, CHANGES, FIRST, NEW, ORDERS, SECOND, UPDATED } from './support/orders.ts'
import { button, choose, finishDialog, input, openTab, row, saveState, select } from './support/screens.ts'

const OFTEN = { intervals: [250], timeout: 90_000 }

async function runsOf(api: Client, jobId: string): Promise<Run[]> {
  return (await api.listRuns({ query: { jobId, limit: 200 } })).runs
}

async function submit(api: Client, id: string): Promise<string> {
  const { name, revision } = await api.getJob({ params: { id } })
  await api.submitVersion({ params: { id }, body: { baseRevision: revision } })
  return name
}

test('a submitted job is scheduled, ignores its draft, is backfilled and reports its failure', async ({
  page,
  api,
  mariadb,
  hive,
  refusals,
}) => {
  const robot = await wecomStandIn()
  const dialog = page.getByRole('dialog')
  // The orders' times are MySQL's TIMESTAMP, so they are written in the job's zone.
  await mariadb.sql(`set time_zone = '+08:00'; ${ORDERS}`)
  const id = await makeJob(api, {
    template: 'incremental-hive-sync',
    source: { connection: await connect(api, mariadb), tables: [{ name: 'orderinfo', cursor: 'updatetime' }] },
    sink: {
      connection: await connect(api, hive),
      naming: { prefix: 'ods_' },
      tables: [{ source: 'orderinfo', partitions: [{ name: 'dt', source: 'updatetime', datePart: 'yyyy-MM-dd' }] }],
    },
    settings: { timeZone: 'Asia/Shanghai' },
  })
  const params = { id }
  const { name } = await api.getJob({ params })
  const channel = await api.createAlertChannel({
    body: { name: `On call for ${name}`, target: { kind: 'wecom', url: robot.url } },
  })
  await api.createAlertRule({ body: { channelId: channel.id, jobId: id, events: ['failure'] } })
  // The studio is shared with later tests.
  await using _ = {
    [Symbol.asyncDispose]: async () => {
      await Promise.allSettled([api.deleteSchedule({ params }), api.deleteAlertChannel({ params: channel })])
      await robot.close()
    },
  }

  const toggle = page.getByRole('switch', { name: `Schedule of ${name}` })
  const cron = input(page, 'Cron expression')
  const untilIdle = () =>
    expect.poll(async () => (await runsOf(api, id)).some(({ status }) => isActive(status)), OFTEN).toBe(false)
  const untilWritten = (rows: number) =>
    expect
      .poll(async () => {
        const succeeded = (await runsOf(api, id)).filter(({ status }) => status === 'succeeded')
        return succeeded.reduce((sum, { totals }) => sum + totals.written, 0)
      }, OFTEN)
      .toBe(rows)
  async function stored() {
    const columns = 'ordercode, amount, price, manufacturer, createtime, createuser, updatetime'
    return (await hive.sql(`select ${columns} from ods_orderinfo`)).toSorted((a, b) => a.join().localeCompare(b.join()))
  }

  await test.step('general settings, then Submit', async () => {
    await page.goto(`/jobs/${id}?step=general`)
    await choose(select(page, 'Priority'), 'High')
    await choose(page.getByLabel('Worker group').first(), 'default')
    await page.getByLabel('Retries', { exact: true }).fill('1')
    await choose(select(page, 'Retry interval: unit'), 'seconds')
    await page.getByLabel('Timeout', { exact: true }).fill('30')
    await choose(select(page, 'On timeout'), 'Warn and fail')
    await page.getByLabel('MiB a second').fill('1.5')
    await choose(select(page, 'Deployment mode'), 'Worker pool')
    await button(page, 'Submit').click()
    await button(dialog, 'Submit').click()
    await page.getByRole('link', { name: 'Schedule it' }).click()
    expect((await api.getVersion({ params: { id, number: 1 } })).document.settings).toMatchObject({
      priority: 'high',
      workerGroup: 'default',
      retry: { times: 1, intervalSeconds: 1 },
      timeout: { seconds: 1_800, action: 'warn-and-fail' },
      rateLimit: { bytesPerSecond: 1_572_864 },
      deployment: 'pool',
    })
  })

  await test.step('the first firing loads every row', async () => {
    await choose(select(page, 'Repeat'), 'Every few seconds')
    await choose(select(page, 'Every'), '3 seconds')
    await expect(cron).toHaveValue('*/3 * * * * ?')
    await choose(select(page, 'If a run is still going'), 'Skip this firing')
    await button(page, 'Save and switch on').click()
    await expect(toggle).toBeChecked()
    await untilWritten(2)
    expect(await stored()).toEqual([FIRST, SECOND])
  })

  await test.step('later firings move the new rows, whatever the draft says', async () => {
    await page.getByRole('link', { name: 'Open the job' }).click()
    await openTab(page, 'Table mapping')
    await input(page, 'Prefix').fill('draft_')
    await button(page, 'Save').click()
    await expect(saveState(page)).toHaveText('Draft 3')
    await mariadb.sql(`set time_zone = '+08:00'; ${CHANGES}`)
    await untilWritten(4)

    await page.getByRole('link', { name: 'Scheduler' }).click()
    await expect(row(page, name)).toContainText(/Every 3 seconds.*Latest \(v1\).*in \d seconds?/)
    await expect(
      row(page, name)
        .getByRole('link', { name: /^Succeeded/ })
        .first(),
    ).toBeVisible()
    await toggle.locator('..').click()
    await expect(row(page, name)).not.toContainText(/in \d seconds?/)
    await untilIdle()
    expect(await stored()).toEqual([FIRST, UPDATED, SECOND, NEW])
    expect(await hive.sql('show tables')).toEqual([['ods_orderinfo']])
    const kinds = (await runsOf(api, id)).map(({ trigger, version, priority }) => `${trigger} v${version} ${priority}`)
    expect(new Set(kinds)).toEqual(new Set(['schedule v1 high']))
  })

  await test.step('a backfill brings the backdated row, and no other again', async () => {
    await page.getByRole('link', { name, exact: true }).click()
    await cron.fill('0 2 * * *')
    await button(page, 'Save').click()
    await expect(page.getByText('Unsaved changes')).toBeHidden()
    await button(page, 'Backfill').click()
    refusals.push(400)
    await dialog.getByLabel('From').fill('2018-12-12T02:00')
    await expect(dialog.getByRole('alert')).toContainText('more than 1,000 runs')
    await dialog.getByLabel('Through').fill('2018-12-15T01:59:59')
    await dialog.getByLabel('Runs at once').fill('2')
    await expect(dialog.getByRole('cell', { name: '–' })).toHaveText(
      [12, 13, 14].map((day) => `2018-12-${day} 02:00 – 2018-12-${day + 1} 01:59:59`),
    )
    await finishDialog(page, 'Start 3 runs')
    await expect(row(page, '2018-12-12')).toContainText('3 of 3 succeeded', { timeout: OFTEN.timeout })
    expect(await stored()).toEqual([FIRST, UPDATED, SECOND, BACKDATED, NEW])
  })

  await test.step('a firing that fails after its retry is reported', async () => {
    expect(robot.messages).toEqual([])
    await mariadb.sql('rename table orderinfo to orderinfo_old')
    await openTab(page, 'Schedule')
    await cron.fill('* * * * * ?')
    await button(page, 'Save and switch on').click()
    await expect.poll(() => robot.messages.length, OFTEN).toBeGreaterThan(0)
    await toggle.press('Space')
    await expect.poll(async () => (await api.getSchedule({ params })).schedule?.enabled).toBe(false)
    const { content } = robot.messages[0]!
    expect(content).toContain(`Job "${name}" failed`)
    const failed = await api.getRun({ params: { id: /\/runs\/([\w-]+)/.exec(content)![1]! } })
    expect(failed).toMatchObject({ jobId: id, trigger: 'schedule', status: 'failed', retries: 1 })
    await untilIdle()
  })
})

test.describe('in Chinese', () => {
  test.use({ locale: 'zh-CN' })

  test('a schedule is built and pinned, a cycle is refused, and a dependent follows', async ({
    page,
    api,
    mariadb,
    postgres,
    refusals,
  }) => {
    await mariadb.sql(ORDERS)
    const job = {
      source: { allTables: true },
      sink: { mode: 'overwrite' },
      settings: { timeZone: 'Asia/Shanghai' },
    } as const
    const [load, report] = [await makeSync(api, mariadb, postgres, job), await makeSync(api, mariadb, postgres, job)]
    const [loadName, reportName] = [await submit(api, load), await submit(api, report)]
    const cron = input(page, 'Cron 表达式')
    const meaning = page.getByRole('complementary')
    const graph = page.getByRole('group', { name: '依赖关系图' })
    async function runAfter(name: string) {
      await page.getByPlaceholder('选择已提交的作业').fill(name)
      await page.getByRole('option', { name }).click()
      await page.keyboard.press('Escape')
    }

    await test.step('the text and the builder keep in step', async () => {
      await page.goto(`/scheduler/${load}`)
      await cron.fill('0 61 2 * * ?')
      await expect(page.getByText('“61”不是有效的分钟')).toBeVisible()
      await expect(button(page, '保存')).toBeDisabled()
      await cron.fill('0 30 2 ? * 6#3')
      await expect(select(page, '星期')).toHaveValue('周五')
      await choose(select(page, '第几个'), '最后一个')
      await expect(cron).toHaveValue('0 30 2 ? * FRIL')
      await page.getByLabel('开始时间').fill('2099-01-01T00:00')
      await expect(meaning.getByRole('status')).toHaveText('每月最后一个周五，02:30')
      await expect(meaning.getByRole('listitem')).toContainText(['1月30日', '2月27日', '3月27日', '4月24日', '5月29日'])
      await choose(select(page, '版本'), '固定为 v1')
      await button(page, '保存并上线').click()
      await expect(page.getByRole('switch')).toBeChecked()
      expect((await api.getSchedule({ params: { id: load } })).schedule).toMatchObject({
        version: 1,
        startAt: '2098-12-31T16:00:00.000Z',
        nextAt: '2099-01-29T18:30:00.000Z',
      })
    })

    await test.step('one job runs after the other, but not both', async () => {
      await page.goto(`/scheduler/${report}`)
      await choose(select(page, '周期'), '仅在上游作业之后')
      await runAfter(loadName)
      await button(page, '保存并上线').click()
      await expect(page.getByRole('switch')).toBeChecked()
      await graph.getByRole('link', { name: loadName }).click()
      await expect(page.getByRole('heading', { name: loadName })).toBeVisible()
      await runAfter(reportName)
      refusals.push(409)
      await button(page, '保存').click()
      await expect(page.locator('footer').getByRole('alert')).toContainText(`${loadName} → ${reportName} → ${loadName}`)
      await button(page, '放弃修改').click()
    })

    await test.step('run now', async () => {
      await button(page, '立即运行').click()
      await expect(graph.getByRole('link')).toHaveText([`${loadName}已上线 · 成功`, `${reportName}已上线 · 成功`])
      expect(await runsOf(api, report)).toMatchObject([{ trigger: 'dependency' }])
    })

    await test.step('a backfill is stopped', async () => {
      await button(page, '补数').click()
      refusals.push(400) // Until its end is given too, the range is too long.
      await page.getByRole('dialog').getByLabel('开始时间').fill('2010-01-01T00:00')
      await page.getByRole('dialog').getByLabel('结束时间').fill('2020-01-01T00:00')
      await finishDialog(page, '开始 120 个运行')
      await button(page, '停止').click()
      await expect(row(page, '2010-01-01')).toContainText('已停止')
    })
  })
})
