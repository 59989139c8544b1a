import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import type { Manifest } from '../connector/manifest.ts'
import { checkJob } from './check.ts'
import { jobDocumentSchema } from './document.ts'
import { splitScript } from './script.ts'
import { fillSql } from './sql-parameters.ts'
import type { SqlRules } from './sql-tokens.ts'

const MYSQL = { backslashEscapes: true, lineComment: '--(?!\\S)|#' }
const POSTGRES = { backslashEscapes: false, nestedComments: true }
const HIVE = { backslashEscapes: true }
const CQL = { backslashEscapes: false, lineComment: '--|//' }

const texts = (script: string, rules: SqlRules) => splitScript(script, rules).map(({ text }) => text)

test.each<[string, SqlRules, string[]]>([
  ["a 'x\\';y'; b \"z;\" `;`", MYSQL, ["a 'x\\';y'", 'b "z;" `;`']],
  ["a 'x\\'; b E'\\';'", POSTGRES, ["a 'x\\'", "b E'\\';'"]],
  ['do $f$ a; $$ ; $$ $f$; b $1; c$d$; e$d$', POSTGRES, ['do $f$ a; $$ ; $$ $f$', 'b $1', 'c$d$', 'e$d$']],
  ["/* /* ; */ ' ; */ a # 1; b", POSTGRES, ['a # 1', 'b']],
  ["# it's;\na 1--1;\n--\nb; /*!40101 c */; -- end", MYSQL, ['a 1--1', 'b', '/*!40101 c */']],
  ["--it's;\na;; b", HIVE, ['a', 'b']],
  ["// it's;\na $$;$$; b", CQL, ['a $$;$$', 'b']],
  ['DELIMITER $$\nbegin a; end$$\ndelimiter ;\nb; c', MYSQL, ['begin a; end', 'b', 'c']],
])('splits %j', (script, rules, statements) => {
  expect(texts(script, rules)).toEqual(statements)
})

test('numbers statements by their first line', () => {
  expect(splitScript("-- one\na '\n';\r\n\n/*\n*/ b", HIVE).map(({ line }) => line)).toEqual([2, 6])
})

test('no value ends a statement, whatever comment stands before it', async () => {
  const value = fc.string({ unit: fc.constantFrom(...Array.from('\'"`\\;$-#/*\na ')) })
  await fc.assert(
    fc.property(value, fc.constantFrom<SqlRules>(MYSQL, POSTGRES, HIVE, CQL), (text, rules) => {
      const comment = rules === MYSQL ? "#it's" : "--it's"
      const hole = { text, isValue: true }
      const sql = fillSql([{ text: `${comment}\na '` }, hole, { text: "', " }, hole, { text: '; b' }], rules)
      expect(texts(sql, rules).slice(1)).toEqual(['b'])
    }),
    { seed: 1 },
  )
})

function faults(script: string, manifest: Partial<Manifest> = { sql: MYSQL }, others: object[] = []): string {
  const document = jobDocumentSchema.parse({ nodes: [{ id: 's', kind: 'sink', connection: 'c', script }, ...others] })
  return checkJob(document, () => manifest as Manifest)
    .map(({ message }) => message.en)
    .join()
}

test('refuses a script that cannot run, or whose work would be lost', () => {
  expect(faults('-- nothing;')).toMatch('at least one')
  expect(faults("a;\nb 'c;")).toMatch("Line 2 of the script opens '")
  expect(faults('a ${missing}')).toMatch('no parameter "missing"')
  expect(faults('a', { title: 'S3' })).toMatch('S3 runs no SQL')
  expect(faults('a', undefined, [{ id: 'other', kind: 'source' }])).toMatch('a job of its own')
  expect(faults('a;\nbegin; b; rollback to savepoint s')).toMatch('begins on line 2')
  expect(faults('set autocommit = 0; a; commit;\nb')).toMatch('begins on line 2')
  expect(faults('start transaction; a; commit; begin batch c apply batch')).toBe('')
})
