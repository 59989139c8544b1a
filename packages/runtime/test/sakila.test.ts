import { readFileSync } from 'node:fs'
import { corpusPath, type ScratchDatabase } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { columnTypes, isPostgres, lines, MYSQL_FAMILY, scratch, synced } from './support/databases.ts'

const ROW_COUNTS = {
  actor: 200,
  address: 603,
  category: 16,
  city: 600,
  country: 109,
  customer: 599,
  film: 1000,
  film_actor: 5462,
  film_category: 1000,
  film_text: 1000,
  inventory: 4581,
  language: 6,
  payment: 16_044,
  rental: 16_044,
  staff: 2,
  store: 2,
}

/** The scripts drop, create and name a database called `sakila`; here they stay in the scratch one. */
function script(part: 'schema' | 'data'): string {
  return readFileSync(corpusPath('sakila', `sakila-${part}.sql`), 'utf8')
    .replace(/^(?:(?:DROP|CREATE) SCHEMA|USE) .*$/gm, '')
    .replace(/\bsakila\.(?=\w+ )/g, '')
}

/** Selects a column so that both systems show it alike. Its type is the one in Sakila itself. */
function comparable(database: ScratchDatabase, column: string, type: string): string {
  if (isPostgres(database))
    return type.endsWith('blob') ? `md5(${column})` : type === 'timestamp' ? `${column}::timestamp` : column
  return type.endsWith('blob') ? `md5(${column})` : column
}

async function contents(database: ScratchDatabase, columns: (string | null)[][], geometryAsText: boolean) {
  const selects = Object.keys(ROW_COUNTS).map((table) => {
    const list = columns
      .filter(([owner]) => owner === table)
      .map(([, column, type]) =>
        type === 'geometry' && !geometryAsText
          ? `st_astext(${column})`
          : comparable(database, String(column), String(type)),
      )
    return `select '${table}', ${list.join()} from ${table};`
  })
  return (await lines(database, selects.join('\n'))).sort()
}

for (const name of MYSQL_FAMILY) {
  describeWith([name, 'postgres', 'corpus'], `Sakila on ${name}`, () => {
    test(
      'arrives in Postgres equal by value, and back in new tables and in its own schema',
      { timeout: 300_000 },
      async () => {
        const [sakila, postgres, created, own] = await Promise.all([
          scratch(name, script('schema') + script('data')),
          scratch('postgres'),
          scratch(name),
          // This trigger would fill film_text a second time.
          scratch(name, `${script('schema')}\ndrop trigger ins_film; drop trigger del_film;`),
        ])
        const columns = await columnTypes(sakila)
        const expected = await contents(sakila, columns, false)
        const counts = Object.entries(Object.groupBy(expected, (line) => line.split('|', 1)[0]!))
        expect(Object.fromEntries(counts.map(([table, rows]) => [table, rows?.length]))).toEqual(ROW_COUNTS)
        expect(expected).toContain('actor|1|PENELOPE|GUINESS|2006-02-15 04:34:33')
        const known = new Set(expected)
        const expectSame = (found: string[]) => {
          // A diff of whole databases would take minutes to print.
          expect(found.filter((line) => !known.has(line)).slice(0, 5)).toEqual([])
          expect(new Set(found).size).toBe(known.size)
          expect(found.length).toBe(expected.length)
        }

        await synced(sakila, postgres)
        expectSame(await contents(postgres, columns, true))
        await synced(postgres, created)
        // An instant comes back as a DATETIME(6), which shows its six zeros.
        expectSame(
          (await contents(created, columns, true)).map((line) =>
            line.replaceAll('.000000', (zeros, at) => (line[at - 3] === ':' ? '' : zeros)),
          ),
        )
        await synced(postgres, own)
        await synced(postgres, own, { sink: { mode: 'overwrite' } })
        expectSame(await contents(own, columns, false))
      },
    )
  })
}
