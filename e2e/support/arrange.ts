import { randomUUID } from 'node:crypto'
import { databaseSyncJob, type Connection, type DatabaseSync } from '@penstock/core'
import type { Client } from '@penstock/studio/client'
import type { ScratchDatabase } from '@penstock/testing'

export async function connect(
  api: Client,
  { database, connection }: { database: string; connection: Connection },
): Promise<string> {
  return (await api.createConnection({ body: { name: `${database} ${randomUUID().slice(0, 4)}`, ...connection } })).id
}

/** Makes a job, and gives its id. */
export async function makeJob(api: Client, job: DatabaseSync = {}): Promise<string> {
  return (await api.createJob({ body: { name: `Job ${randomUUID().slice(0, 8)}`, document: databaseSyncJob(job) } })).id
}

/** Makes a job between two databases, and gives its id. */
export async function makeSync(
  api: Client,
  from: ScratchDatabase,
  to: ScratchDatabase,
  job: DatabaseSync = {},
): Promise<string> {
  return makeJob(api, {
    ...job,
    source: { ...job.source, connection: await connect(api, from) },
    sink: { ...job.sink, connection: await connect(api, to) },
  })
}

export const ORDERINFO = `
  create table orderinfo (
    ordercode varchar(32) not null primary key comment '订单号',
    amount int comment '数量',
    price varchar(32) comment '价格',
    manufacturer varchar(32) comment '厂商',
    createtime date comment '创建时间',
    createuser varchar(32) comment '创建人',
    updatetime timestamp null comment '更新时间'
  ) default charset = utf8mb4;
  insert into orderinfo values
    ('001', 1000, '5000', 'xingyun', '2018-12-13', '', '2018-12-13 00:00:00'),
    ('002', 500, '1000', '西安金属', '2018-12-13', null, '2018-12-15 00:00:00');`
