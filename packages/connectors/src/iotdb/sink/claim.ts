// IoTDB has no locks, transactions or staging. A claim readies the target, and at the end makes its rows durable.
import { setTimeout as sleep } from 'node:timers/promises'
import { hasCode, listNames, PenstockError, say } from '@penstock/core'
import type { Claim, ColumnSchema, FinishedLoad, Receipt, TableLoad, TableSchema } from '@penstock/core'
import type { TreeDetails } from '../details.ts'
import type { IotdbServer } from '../server.ts'
import type { IotdbSession } from '../session.ts'
import { pathNodes, pathSql, quoteName, quoteNode } from '../text.ts'
import { clearSeries, needsTime } from './delete.ts'
import { seriesFound } from './describe.ts'
import { layoutOf, type Layout } from './layout.ts'
import { addColumns, ensureDatabase, readyTable } from './tables.ts'
import { LoadState } from './writer.ts'

/** The server syncs its log once a second. */
const LOG_SYNC_MILLISECONDS = 2_500
const SERIES_TO_CHECK = 1_000

export class IotdbClaim implements Claim {
  readonly recorded = false
  readonly committed = new Map<string, Receipt>()
  readonly partlyStaged = new Set<string>()
  private readonly server: IotdbServer
  /**
   * Open from before the first write until the flush. A server that restarts in between has lost writes that it
   * acknowledged, and this session with them, so the commit fails and the load is done again.
   */
  private readonly witness: IotdbSession
  private readonly states: Map<string, LoadState>
  private readonly prepared: string[] = []

  /** `states` is where the tasks of prepared loads find what they share, by load id. */
  constructor(server: IotdbServer, witness: IotdbSession, states: Map<string, LoadState>) {
    this.server = server
    this.witness = witness
    this.states = states
  }

  async alter(table: TableSchema, columns: readonly ColumnSchema[]): Promise<void> {
    const added = columns.filter(({ name }) => !table.columns.some((column) => column.name === name))
    if (added.length === 0) return
    const layout = layoutOf(
      { ...table, columns: added },
      added.map(({ name }) => name),
    )
    const { details } = layout
    if (details.model === 'tree') return this.addSeries(details, layout)
    for (const name of details.tables ?? []) await addColumns(this.server, details.database, name, layout.sent)
  }

  async reopen(): Promise<void> {}

  async prepare(load: TableLoad): Promise<ReadonlyMap<number, Receipt>> {
    const { server, witness } = this
    const layout = layoutOf(load.target, load.columns)
    const { details } = layout
    if (load.mode === 'upsert' && layout.time === undefined) throw needsTime()
    this.states.set(load.id, new LoadState(() => witness.usable))
    this.prepared.push(load.id)
    if (details.model === 'table') {
      if (load.create) await ensureDatabase(server, details.database)
      if (details.table === undefined)
        await readyTable(server, details.database, details.tables![0]!, layout.sent, load)
    } else if (load.replace || (load.mode === 'overwrite' && !load.create))
      await clearSeries(server, details, layout, load)
    return new Map()
  }

  /** Even a load that wrote nothing flushes: it may have found its rows as a run that crashed left them. */
  async commit(loads: readonly FinishedLoad[]): Promise<void> {
    for (const { load } of loads) {
      const layout = layoutOf(load.target, load.columns)
      const { details } = layout
      if (details.model === 'tree') await this.checkEncodings(details, layout)
      await this.flush(details.model === 'tree' ? await this.databasesOf(details) : [quoteName(details.database)])
    }
  }

  async abandon(): Promise<ReadonlyMap<string, Receipt>> {
    return new Map()
  }

  async release(): Promise<void> {
    for (const id of this.prepared) this.states.delete(id)
    this.server.pool.release(this.witness)
  }

  /** On one device, so that the target has the columns even if no row follows. The others get them with their rows. */
  private async addSeries({ devices }: TreeDetails, { sent }: Layout): Promise<void> {
    const [[path, isAligned] = []] = await this.server.rows(`SHOW DEVICES ${devices} LIMIT 1`)
    if (!path) return
    const device = pathSql(pathNodes(path))
    for (const { name, dataType } of sent) {
      const series = `${quoteNode(name)} ${dataType}`
      await this.server.execute(
        isAligned === 'true'
          ? `CREATE ALIGNED TIMESERIES ${device}(${series})`
          : `CREATE TIMESERIES ${device}.${series}`,
      )
    }
  }

  /** New series get the server's default encoding, which is lossless unless its settings were changed. */
  private async checkEncodings({ devices }: TreeDetails, { target, fields }: Layout): Promise<void> {
    const exact = target.columns
      .filter(
        ({ name, type, limits }) => type.kind === 'float' && !limits && fields.some((field) => field.name === name),
      )
      .map(({ name }) => name)
    const found = exact.length > 0 ? await seriesFound(this.server, `${devices}.* LIMIT ${SERIES_TO_CHECK}`) : []
    const list = listNames(exact.filter((name) => found.some((series) => series.name === name && series.isLossy)))
    if (list === '') return
    throw new PenstockError(
      'server',
      say(`IoTDB gave ${list} an encoding that keeps two decimals.`, `IoTDB 为 ${list} 使用了只保留两位小数的编码。`),
      say(
        'Set its default_float_encoding and default_double_encoding to GORILLA, and recreate the target.',
        '请将其 default_float_encoding 和 default_double_encoding 设为 GORILLA，然后重建目标。',
      ),
    )
  }

  /** Those above the prefix, and those below it. */
  private async databasesOf({ parent, devices }: TreeDetails): Promise<string[]> {
    const prefix = pathNodes(parent ?? devices)
    return (await this.server.rows('SHOW DATABASES'))
      .map(([name]) => pathNodes(name!))
      .filter((nodes) => nodes.every((node, i) => node === (prefix[i] ?? node)))
      .map(pathSql)
  }

  private async flush(databases: readonly string[]): Promise<void> {
    const { context } = this.server
    try {
      // A user may see no database, and still write to one.
      await this.witness.execute(`FLUSH ${databases.join(', ')}`)
    } catch (error) {
      if (!hasCode(error, 'denied')) throw error
      context.notice(
        say(
          'This user may not FLUSH, so the run waits for IoTDB to sync its log instead.',
          '该用户无权执行 FLUSH，因此改为等待 IoTDB 同步其日志。',
        ),
      )
      await sleep(LOG_SYNC_MILLISECONDS, undefined, { signal: context.signal })
      await this.witness.execute('SHOW CURRENT_USER')
    }
  }
}
