import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { PrismaPg } from '@prisma/adapter-pg'
import { bindMigrationAwareSqlAdapterFactory, ColumnTypeEnum } from '@prisma/driver-adapter-utils'
import { SchemaEngine } from '@prisma/schema-engine-wasm'
import pg from 'pg'
import { migrate } from '../src/database/migrate.ts'

export const PRISMA_DIR = fileURLToPath(new URL('../../../prisma', import.meta.url))

const CHAR_OID = 18
const TEXT_OID = 25

/** The adapter cannot decode the catalog's one-byte "char", so it is handed over as text and tagged again. */
function catalogAdapter(pool: pg.Pool): PrismaPg {
  let charColumns: number[] = []
  const query = pool.query.bind(pool) as (...args: unknown[]) => Promise<pg.QueryResult>
  Object.assign(pool, {
    async query(...args: unknown[]) {
      const result = await query(...args)
      const fields = result.fields ?? []
      charColumns = fields.flatMap((field, index) => (field.dataTypeID === CHAR_OID ? [index] : []))
      for (const field of fields) if (field.dataTypeID === CHAR_OID) field.dataTypeID = TEXT_OID
      return result
    },
  })
  const factory = new PrismaPg(pool)
  const connect = factory.connect.bind(factory)
  factory.connect = async () => {
    const adapter = await connect()
    const queryRaw = adapter.queryRaw.bind(adapter)
    adapter.queryRaw = async (sql) => {
      const result = await queryRaw(sql)
      for (const index of charColumns) result.columnTypes[index] = ColumnTypeEnum.Character
      return result
    }
    return adapter
  }
  return factory
}

/** Migrates an empty database, and returns the SQL that it still lacks to match the schema: '' when there is no drift. */
export async function schemaDiff(emptyDatabaseUrl: string, schema?: string): Promise<string> {
  const path = join(PRISMA_DIR, 'schema.prisma')
  const content = schema ?? (await readFile(path, 'utf8'))
  const files = [{ path, content }]
  Object.assign(globalThis, { PRISMA_WASM_PANIC_REGISTRY: { set_message: console.error } })

  const pool = new pg.Pool({ connectionString: emptyDatabaseUrl, max: 1 })
  try {
    const client = await pool.connect()
    await migrate(client, join(PRISMA_DIR, 'migrations')).finally(() => client.release())
    const adapter = bindMigrationAwareSqlAdapterFactory(catalogAdapter(pool))
    const engine = await SchemaEngine.new({ datamodels: [[path, content]] }, () => {}, adapter)
    const { exitCode, stdout } = await engine.diff({
      from: { tag: 'schemaDatasource', files, configDir: PRISMA_DIR },
      to: { tag: 'schemaDatamodel', files },
      script: true,
      exitCode: true,
      filters: { externalTables: [], externalEnums: [] },
    })
    return exitCode === 0 ? '' : (stdout ?? '')
  } finally {
    await pool.end()
  }
}
