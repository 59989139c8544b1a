import { expect } from '@playwright/test'
import { connect, ORDERINFO } from './support/arrange.ts'
import { test } from './support/fixtures.ts'
import { button, choose, finishDialog, input, openTab, runStatus } from './support/screens.ts'

test.use({ locale: 'zh-CN' })

test('a Chinese browser gets the whole path in Chinese, and can switch', async ({ page, api, mariadb, postgres }) => {
  await mariadb.sql(ORDERINFO)
  const dialog = page.getByRole('dialog')
  await page.goto('/jobs')
  await expect(page.locator('html')).toHaveAttribute('lang', 'zh-CN')
  const ends = { 来源: await connect(api, mariadb), 目标: await connect(api, postgres) }

  await button(page, '资源树的操作').click()
  await page.getByRole('menuitem', { name: '新建通用模板作业' }).click()
  await input(dialog, '模板名称').fill('订单同步')
  await expect(dialog.getByRole('combobox', { name: '模板类型' })).toBeVisible()
  await finishDialog(page, '确定')
  for (const [side, id] of Object.entries(ends)) {
    const section = page.getByRole('region', { name: side })
    await choose(section.getByRole('combobox', { name: '数据源' }), (await api.getConnection({ params: { id } })).name)
    await expect(section.getByRole('combobox', { name: '库名称' })).toHaveValue(/^scratch_/)
  }

  await openTab(page, '表名映射')
  await button(page, '添加表').click()
  await dialog.getByRole('checkbox', { name: '全选' }).check()
  await finishDialog(page, '确定')
  await input(page, '后缀').fill('_订单')
  await expect(input(page, 'orderinfo 的目标表名称')).toHaveValue('orderinfo_订单')
  await openTab(page, '字段映射')
  await button(page, '自动同名映射').click()
  await expect(button(page, '手动映射')).toBeDisabled()
  for (const name of ['源表字段', '目标表字段'])
    await expect(page.getByRole('list', { name }).getByRole('listitem')).toHaveCount(7)
  await openTab(page, '同步配置')
  await expect(
    page.getByRole('region', { name: '数据添加模式' }).getByRole('radio', { name: /^追加数据/ }),
  ).toBeChecked()
  await openTab(page, '通用配置')
  await button(page, '保存').click()
  await expect(page.getByRole('status', { name: '保存状态' })).toHaveText('草稿 2')

  await button(page, '运行').click()
  await expect(runStatus(page)).toHaveText('成功')
  await expect(page.getByRole('log', { name: '日志' })).toContainText('行')
  expect(await postgres.sql('select manufacturer from orderinfo_订单 order by ordercode')).toEqual([
    ['xingyun'],
    ['西安金属'],
  ])
  await button(page, '提交').click()
  await finishDialog(page, '提交')
  await expect(page.getByText('已提交版本 1')).toBeVisible()

  await page.getByRole('link', { name: '设置' }).click()
  await page.getByText('深色').click()
  await page.getByText('English').click()
  await page.reload()
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Settings')
  await expect(page.locator('html')).toHaveAttribute('data-mantine-color-scheme', 'dark')
})
