import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { ensurePrograms, run } from '@penstock/servers'
import { asDatabase, isDialect } from '../ends.ts'
import { measure } from '../measure.ts'
import type { Copy, Tool } from '../work.ts'

/** Only its MySQL reader can split a table, and with many small tables its defaults are the faster. */
function loadFile({ source, target, tables }: Copy): string {
  const fromMysql = source.connection.connector === 'mysql'
  const splitting = fromMysql ? ', multiple readers per thread, rows per range = 250000' : ''
  const tuning = tables.length > 1 ? '' : `with workers = 4, concurrency = 2, prefetch rows = 10000${splitting}`
  const mapping = fromMysql
    ? `cast type datetime to timestamp alter schema '${source.database}' rename to 'public'`
    : 'cast type "timestamp without time zone" to timestamp drop typemod'
  return `load database from ${source.url} into ${target.url} ${tuning} ${mapping};`
}

export const pgloader: Tool = {
  peer: true,
  unsuited: ({ from, to }) =>
    isDialect(from) && to === 'postgres' ? undefined : 'It is timed from databases to Postgres.',
  async open() {
    await ensurePrograms(['pgloader'], ['pgloader'])
    const note = /"(.+)"/.exec(await run({ file: 'pgloader', args: ['--version'] }))?.[1]
    const folder = await mkdtemp(join(tmpdir(), 'penstock-pgloader-'))
    const file = join(folder, 'copy.load')
    return {
      note,
      async copy(work) {
        await writeFile(file, loadFile({ ...work, source: asDatabase(work.source), target: asDatabase(work.target) }))
        return measure({ file: 'pgloader', args: ['--root-dir', folder, file] })
      },
      close: () => rm(folder, { recursive: true }),
    }
  },
}
