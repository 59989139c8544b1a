import { say, type Locale } from '@penstock/core'
import { skipReason } from '@penstock/testing'
import { expect } from '@playwright/test'
import { connect } from './support/arrange.ts'
import { test } from './support/fixtures.ts'
import { BACKDATED, CHANGES, FIRST, NEW, ORDERS, SECOND, UPDATED } from './support/orders.ts'
import { button, choose, finishDialog, input, openTab, row, runStatus, untilRunEnds } from './support/screens.ts'

const WALKS = [
  { server: 'postgres', locale: 'zh', time: 'updatetime::timestamp' },
  { server: 'mysql', locale: 'en', time: 'updatetime' },
] as const satisfies { server: string; locale: Locale; time: string }[]

for (const { server, locale, time } of WALKS) {
  const t = (en: string, zh: string) => say(en, zh)[locale]

  test.describe(`into ${server}`, () => {
    test.use({ locale: t('en-US', 'zh-CN') })

    test('an incremental job takes new and changed rows, and repair brings a backdated one', async ({
      page,
      api,
      mariadb,
      databaseOn,
    }) => {
      const unavailable = await skipReason([server])
      test.skip(Boolean(unavailable), unavailable)
      const target = await databaseOn(server)
      const stored = () =>
        target.sql(
          `select ordercode, amount, price, manufacturer, createtime, createuser, ${time} from orderinfo order by 1, 7`,
        )
      const dialog = page.getByRole('dialog')
      const run = () => untilRunEnds(page, () => button(page, t('Run', '运行')).click())
      await mariadb.sql(ORDERS)
      const ends = {
        [t('Source', '来源')]: await connect(api, mariadb),
        [t('Target', '目标')]: await connect(api, target),
      }

      await test.step('the job is made from the template', async () => {
        await page.goto('/jobs')
        await button(page, t('Actions for Resource tree', '资源树的操作')).click()
        await page.getByRole('menuitem', { name: t('New template job', '新建通用模板作业') }).click()
        await input(dialog, t('Name', '模板名称')).fill(t('Changed orders', '订单增量同步'))
        await choose(dialog.getByRole('combobox'), t('Timestamp-incremental sync', '时间戳增量同步'))
        await finishDialog(page, t('OK', '确定'))
        for (const [name, id] of Object.entries(ends)) {
          const select = page.getByRole('region', { name, exact: true }).getByRole('combobox').first()
          await choose(select, (await api.getConnection({ params: { id } })).name)
        }
        await openTab(page, t('Table mapping', '表名映射'))
        await button(page, t('Add tables', '添加表')).click()
        await dialog.getByRole('checkbox', { name: 'orderinfo' }).check()
        await finishDialog(page, t('OK', '确定'))
      })

      await test.step('the suggested cursor is taken, and marked in the field mapping', async () => {
        await openTab(page, t('Cursor', '增量字段'))
        await button(page, t('Use suggestions', '使用推荐字段')).click()
        await expect(row(page, 'orderinfo').getByRole('combobox')).toHaveValue('updatetime')
        await expect(row(page, 'orderinfo')).toContainText(t('No index', '无索引'))
        await openTab(page, t('Field mapping', '字段映射'))
        await button(page, t('Auto-map same names', '自动同名映射')).click()
        await expect(page.getByRole('listitem', { name: 'updatetime' }).getByText(t('Cursor', '增量字段'))).toHaveCount(
          2,
        )
        await openTab(page, t('Sync settings', '同步配置'))
        await expect(page.getByRole('tabpanel').getByRole('radio')).toHaveCount(2)
        await expect(page.getByRole('radio', { name: t('Append', '追加数据') })).toBeChecked()
        await button(page, t('Save', '保存')).click()
      })

      await test.step('the first run takes everything, the second what lies above the watermark', async () => {
        await run()
        await expect(runStatus(page)).toHaveText(t('Succeeded', '成功'))
        expect(await stored()).toEqual([FIRST, SECOND])
        await mariadb.sql(CHANGES)
        await run()
        await expect(runStatus(page)).toHaveText(t('Succeeded', '成功'))
        expect(await stored()).toEqual([FIRST, UPDATED, SECOND, NEW])
      })

      await test.step('verify names the backdated row, and repair brings it', async () => {
        await untilRunEnds(page, () => button(page, t('Verify', '校验')).click())
        await expect(runStatus(page)).toHaveText(t('Differences found', '发现差异'))
        // Missing, different, extra, unfit, history and pending.
        await expect(row(page, 'orderinfo').getByRole('cell')).toHaveText([
          'orderinfo',
          t('Differs', '有差异'),
          'ordercode=004',
          '1',
          '0',
          '0',
          '0',
          '1',
          '0',
        ])
        await button(page, 'ordercode=004').click()
        await expect(row(dialog, 'manufacturer')).toContainText('星峰')
        await finishDialog(page, t('Close', '关闭'))
        await button(page, t('Repair', '修复')).click()
        await untilRunEnds(page, () => finishDialog(page, t('Repair', '修复')))
        await expect(runStatus(page)).toHaveText(t('Succeeded', '成功'))
        expect(await stored()).toEqual([FIRST, UPDATED, SECOND, BACKDATED, NEW])
      })

      await button(page, t('Submit', '提交')).click()
      await finishDialog(page, t('Submit', '提交'))
      await expect(page.getByText(t('Submitted version 1', '已提交版本 1'))).toBeVisible()
    })
  })
}
