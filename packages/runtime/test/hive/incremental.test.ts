import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { scratch } from '../support/databases.ts'
import { jobOf } from '../support/job.ts'
import { FORMATS, hiveOn, selected } from './support.ts'

const ORDERS = `set time_zone = '+08:00';
  create table orderinfo (ordercode varchar(32) not null primary key comment '订单号', amount int comment '数量',
    price varchar(32), manufacturer varchar(32), createtime date, createuser varchar(32), updatetime timestamp null);
  insert into orderinfo values ('001', 1000, '5000', 'xingyun', '2018-12-13', 'zhangcong', '2018-12-13 00:00:00'),
    ('002', 500, '1000', '西安金属', '2018-12-13', '王强', '2018-12-15 00:00:00')`

const CHANGES = `set time_zone = '+08:00';
  insert into orderinfo values ('004', 20000, '75000', '星峰', '2018-12-13', '王林', '2018-12-13 00:00:00'),
    ('005', 1300, '8000', '天威科技', '2018-12-13', '王林', '2019-12-01 00:00:00');
  update orderinfo set updatetime = '2020-01-01' where ordercode = '001'`

const FIRST = [
  '001|1000|5000|xingyun|2018-12-13|zhangcong|2018-12-13 00:00:00|2018-12-13',
  '002|500|1000|西安金属|2018-12-13|王强|2018-12-15 00:00:00|2018-12-15',
]
const ADDED = [
  '001|1000|5000|xingyun|2018-12-13|zhangcong|2020-01-01 00:00:00|2020-01-01',
  '005|1300|8000|天威科技|2018-12-13|王林|2019-12-01 00:00:00|2019-12-01',
]

const PLACES = [
  ...FORMATS.flatMap(
    (format) =>
      [
        ['local', format],
        ['hdfs', format],
      ] as const,
  ),
  ['s3', 'orc'],
] as const

for (const [on, format] of PLACES) {
  describeWith(
    ['mariadb', 'hive', ...(on === 'local' ? [] : [on])],
    `an incremental job into Hive ${format} on ${on}`,
    () => {
      test('creates the table, then adds only what is later than its watermark', async () => {
        const [from, hive] = await Promise.all([scratch('mariadb', ORDERS), hiveOn(on)])
        const job = jobOf(from, hive, {
          source: { cursor: 'updatetime' },
          sink: { options: { format }, partitions: [{ name: 'dt', source: 'updatetime', datePart: 'yyyy-MM-dd' }] },
          settings: { timeZone: 'Asia/Shanghai' },
        })
        expect(await job.ok()).toMatchObject({ written: 2 })
        expect(await selected(hive, 'select * from orderinfo')).toEqual(FIRST)

        await from.sql(CHANGES)
        expect(await job.ok()).toMatchObject({ written: 2 })
        const files = await hive.folder.list()
        expect(await job.ok()).toMatchObject({ written: 0 })
        expect(await selected(hive, 'select * from orderinfo')).toEqual([...FIRST, ...ADDED].sort())
        expect(await hive.folder.list()).toEqual(files)
        expect(files.filter((name) => !/^orderinfo\/dt=[\d-]+\/part-[^/]+$/.test(name))).toEqual([])

        if (on !== 'local') return
        // In UTC it is still the day before. The second row joins a partition that exists.
        await from.sql(`set time_zone = '+08:00'; insert into orderinfo (ordercode, updatetime)
        values ('006', '2020-01-02 00:30:00'), ('007', '2020-01-01 23:59:59')`)
        expect(await job.ok()).toMatchObject({ written: 2 })
        expect(
          await selected(hive, "select ordercode, updatetime, dt from orderinfo where dt >= '2020-01-01'"),
        ).toEqual([
          '001|2020-01-01 00:00:00|2020-01-01',
          '006|2020-01-02 00:30:00|2020-01-02',
          '007|2020-01-01 23:59:59|2020-01-01',
        ])
      })
    },
  )
}
