import { expect } from '@playwright/test'
import { connect, makeJob } from './support/arrange.ts'
import { test } from './support/hive.ts'
import { CHANGES, FIRST, NEW, ORDERS, SECOND, UPDATED } from './support/orders.ts'
import {
  button,
  choose,
  field,
  finishDialog,
  input,
  openTab,
  row,
  runStatus,
  select,
  untilRunEnds,
} from './support/screens.ts'

test.describe('in Chinese', () => {
  test.use({ locale: 'zh-CN' })

  test('orders reach a new, partitioned ORC table, and later runs append what is newer', async ({
    page,
    api,
    mariadb,
    hive,
  }) => {
    const dialog = page.getByRole('dialog')
    const run = () => untilRunEnds(page, () => button(page, '运行').click())
    const stored = () =>
      hive.sql(
        'select ordercode, amount, price, manufacturer, createtime, createuser, updatetime, dt from ods_orderinfo order by ordercode, updatetime',
      )
    // The orders' times are MySQL's TIMESTAMP, so they are written in the job's zone, which is the browser's.
    await mariadb.sql(`set time_zone = '+08:00'; ${ORDERS}`)
    const source = await api.getConnection({ params: { id: await connect(api, mariadb) } })
    const { database: _, ...server } = hive.connection.options
    await api.createConnection({ body: { name: `Hive ${hive.database}`, connector: 'hive', options: server } })

    await test.step('新建通用模板作业，配置来源和目标', async () => {
      await page.goto('/jobs')
      await button(page, '资源树的操作').click()
      await page.getByRole('menuitem', { name: '新建通用模板作业' }).click()
      await input(dialog, '模板名称').fill('订单到Hive')
      await choose(select(dialog, '模板类型'), '时间戳关系型数据库到Hive增量同步')
      await finishDialog(page, '确定')
      await choose(select(page.getByRole('region', { name: '来源' }), '数据源'), source.name)
      const target = page.getByRole('region', { name: '目标' })
      await select(target, '数据源').click()
      await expect(page.getByRole('option', { name: source.name })).toBeHidden()
      await page.getByRole('option', { name: `Hive ${hive.database}` }).click()
      await choose(select(target, '库名称'), hive.database)
    })

    await test.step('表名映射：存储类型、字段分区、分割文件', async () => {
      await openTab(page, '表名映射')
      await button(page, '添加表').click()
      await dialog.getByRole('checkbox', { name: 'orderinfo' }).check()
      await finishDialog(page, '确定')
      await input(page, '前缀').fill('ODS_')
      await expect(row(page, 'orderinfo')).toContainText('实际名称 ods_orderinfo')
      await button(page, 'orderinfo 的存储配置').click()
      await choose(select(dialog, '存储类型'), 'ORC')
      await dialog.getByLabel('分割文件').fill('1')
      await button(dialog, '添加分区').click()
      const day = dialog.getByRole('group', { name: '分区 1' })
      await choose(select(day, '取值方式'), '日期部分')
      await choose(select(day, '源表字段'), 'updatetime')
      await button(dialog, '添加分区').click()
      await choose(select(dialog.getByRole('group', { name: '分区 2' }), '源表字段'), 'createtime')
      await button(dialog, '上移分区 2').click()
      await expect(dialog.getByRole('status', { name: '目录示例' })).toHaveText(
        /^ods_orderinfo\/createtime=‹createtime›\/dt=\d{4}-\d\d-\d\d\/$/,
      )
      await finishDialog(page, '确定')
      await expect(row(page, 'orderinfo')).toContainText('ORC · 按 createtime / dt 分区 · 每个文件 1 行')
    })

    await test.step('字段映射、同步配置、通用配置、保存草稿', async () => {
      await openTab(page, '字段映射')
      await button(page, '自动同名映射').click()
      const targets = page.getByRole('list', { name: '目标表字段' })
      await expect(targets.getByRole('listitem')).toHaveCount(8)
      await expect(targets.getByRole('listitem', { name: 'dt', exact: true })).toContainText('分区')
      await expect(select(page, 'orderinfo 的增量字段')).toHaveValue('updatetime')
      await openTab(page, '同步配置')
      await expect(page.getByRole('radio', { name: /^追加数据/ })).toBeChecked()
      await expect(page.getByRole('radio', { name: /^更新插入.*文件中的行无法就地修改/ })).toBeDisabled()
      await openTab(page, '通用配置')
      await expect(page.getByRole('region', { name: '本地参数' })).toBeVisible()
      await button(page, '保存').click()
      await expect(page.getByRole('status', { name: '保存状态' })).toHaveText('草稿 2')
    })

    await test.step('第一次运行建表并同步所有数据', async () => {
      await run()
      await expect(runStatus(page)).toHaveText('成功')
      expect(await stored()).toEqual([
        [...FIRST, '2018-12-13'],
        [...SECOND, '2018-12-15'],
      ])
      expect((await hive.sql('show create table ods_orderinfo')).join('')).toMatch(/订单号.*PARTITIONED BY.*OrcSerde/)
    })

    await test.step('再次运行只追加更新的数据，然后提交', async () => {
      await mariadb.sql(`set time_zone = '+08:00'; ${CHANGES}`)
      await run()
      await expect(runStatus(page)).toHaveText('成功')
      expect(await stored()).toEqual([
        [...FIRST, '2018-12-13'],
        [...UPDATED, '2020-01-01'],
        [...SECOND, '2018-12-15'],
        [...NEW, '2019-12-01'],
      ])
      expect((await hive.sql('show partitions ods_orderinfo')).flat()).toEqual(
        ['2018-12-13', '2018-12-15', '2019-12-01', '2020-01-01'].map((day) => `createtime=2018-12-13/dt=${day}`),
      )
      await button(page, '提交').click()
      await finishDialog(page, '提交')
      await expect(page.getByText('已提交版本 1')).toBeVisible()
    })
  })
})

test('a table that exists keeps its format, and its partition is filled from a parameter', async ({
  page,
  api,
  mariadb,
  hive,
}) => {
  const dialog = page.getByRole('dialog')
  await mariadb.sql(ORDERS)
  await hive.sql(
    'create table orderinfo (ordercode string, amount int) partitioned by (batch string) stored as parquet',
  )
  const id = await makeJob(api, {
    template: 'hive-sync',
    source: { connection: await connect(api, mariadb), allTables: true },
    sink: {
      connection: await connect(api, hive),
      mode: 'upsert',
      tables: [
        { source: 'orderinfo', fields: ['ordercode', 'amount'].map((name) => ({ source: name, target: name })) },
      ],
    },
    parameters: [{ name: 'batch', value: 'a:1' }],
  })

  await page.goto(`/jobs/${id}?step=tables`)
  await expect(button(page, 'Storage of orderinfo')).toHaveText('Parquet · by batch')
  await button(page, 'Storage of orderinfo').click()
  await expect(dialog).toContainText(hive.folder.path)
  await expect(select(dialog, 'Storage type')).toBeHidden()
  await expect(dialog.getByRole('alert')).toContainText('partitioned by batch, which nothing fills')
  await choose(select(dialog, 'Filled from'), 'Parameter or value')
  await button(dialog, 'Insert a parameter or a time').click()
  await page.getByRole('menuitem', { name: '${batch}' }).click()
  await expect(dialog.getByRole('status', { name: 'Example folder' })).toHaveText('orderinfo/batch=a%3A1/')
  await finishDialog(page)
  await openTab(page, 'Field mapping')
  await expect(field(page, 'Target', 'batch')).toContainText('Partition')

  await button(page, 'Run').click()
  await expect(dialog).toContainText('Hive cannot be written in upsert mode.Rows in files cannot be changed in place')
  await finishDialog(page, 'Close')
  await openTab(page, 'Sync settings')
  await page.getByRole('radio', { name: /^Overwrite/ }).click()
  await expect(page.getByRole('radio', { name: 'Only the partitions that are written' })).toBeChecked()
  await untilRunEnds(page, () => button(page, 'Run').click())
  expect(await hive.sql('select * from orderinfo order by ordercode')).toEqual([
    ['001', '1000', 'a:1'],
    ['002', '500', 'a:1'],
  ])
})
