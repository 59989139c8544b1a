import { readFileSync } from 'node:fs'
import { freePort } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { describe, expect, test } from 'vitest'
import { lines, scratch, tableNames, withRights } from './support/databases.ts'
import { CANARY, changed, expectExit, Penstock } from './support/penstock.ts'

const TABLE = 'create table t (id int primary key, s varchar(3));'

for (const [name, other] of [
  ['mariadb', 'postgres'],
  ['postgres', 'mariadb'],
] as const) {
  describeWith([name, other], `a fault at ${name} is named with its remedy`, () => {
    test('when the connection fails', async () => {
      const [faulty, target] = await Promise.all([scratch(name, TABLE), scratch(other)])
      const faults: [Partial<URL>, RegExp][] = [
        [{ password: CANARY }, /refused the login.*Check the user name and password/],
        [{ password: CANARY, port: String(await freePort()) }, /connection was refused.*Check the host and port/],
        [{ password: CANARY, port: new URL(target.url).port }, /No \w+ server answered.*that it is a \w+ server/],
        [{ pathname: '/scratch_missing' }, /scratch_missing.*Check the database’s name/],
      ]
      await Promise.all(
        faults.map(async ([parts, message]) =>
          expectExit(await new Penstock().sync(changed(faulty.url, parts), target.url), 1, message),
        ),
      )
      expect(await tableNames(target)).toEqual([])
    })

    test('when a table or a right is missing', async () => {
      const [limited, full] = await Promise.all([
        scratch(name, TABLE),
        scratch(other, `${TABLE} insert into t values (1, 'a')`),
      ])
      const penstock = new Penstock()
      const [reader, writer] = [
        await withRights(limited, 'select', ['t'], CANARY),
        await withRights(limited, 'insert', ['t'], CANARY),
      ]
      expectExit(await penstock.sync(reader.url, full.url, '--tables', 'tt'), 1, /no table "tt".*Visible: t/)
      expectExit(await penstock.sync(full.url, reader.url), 1, /denied.*Grant that right/)
      expectExit(await penstock.sync(writer.url, full.url, '--mode', 'overwrite'), 1, /denied.*Grant that right/)
      expect(await lines(limited, 'select * from t')).toEqual([])
      expect(await lines(full, 'select * from t')).toEqual(['1|a'])
    })

    test('when the target cannot hold a value', async () => {
      const [source, target] = await Promise.all([
        scratch(other, `create table t (id int primary key, s text); insert into t values (1, 'ok'), (2, 'too long')`),
        scratch(name, `${TABLE} insert into t values (0, 'old')`),
      ])
      const { url } = await withRights(source, 'select', ['t'], CANARY)
      const penstock = new Penstock()
      const failed = await penstock.sync(url, target.url, '--mode', 'overwrite', '--json')
      expectExit(failed, 1, /Row id=2 was rejected at column "s": "too long" is too long for .*raise the error limit/)
      const report = JSON.parse(failed.stdout)
      expect(report).toMatchObject({ status: 'failed', tables: [{ name: 't', written: 0, rejected: 1 }] })
      expect(JSON.parse(readFileSync(report.rejectsFile, 'utf8'))).toMatchObject({
        key: 'id=2',
        values: { s: 'too long' },
      })
      expect(await lines(target, 'select * from t')).toEqual(['0|old'])

      expectExit(
        await penstock.sync(url, target.url, '--mode', 'overwrite', '--error-limit', '1'),
        0,
        /Rejected rows are in/,
      )
      expect(await lines(target, 'select * from t')).toEqual(['1|ok'])
    })
  })
}

describe('bad usage exits with 2, before any connection', async () => {
  const url = `mysql://user:${CANARY}@127.0.0.1:${await freePort()}/shop`
  const sync = (from: string, ...flags: string[]) => ['sync', '--from', from, '--to', url, ...flags]

  test.each<[string, string[], RegExp]>([
    ['an unknown scheme', sync(url.replace('mysql', 'oracle')), /--from is not a connection URL. Write it as/],
    ['a slash in a password', sync(url.replace(CANARY, `1/${CANARY}`)), /%2F/],
    ['a question mark in a password', sync(url.replace(CANARY, `1?${CANARY}`)), /%3F/],
    ['a stray percent sign', sync(url.replace(CANARY, `${CANARY}%`)), /%25/],
    ['an unknown URL option', sync(`${url}?pasword=${CANARY}`), /pasword/],
    ['an unknown TLS mode', sync(`${url}?sslmode=maybe`), /tls/],
    ['an unreadable CA file', sync(`${url}?sslrootcert=no-such-file`), /cannot be read. Check its path/],
    ['an unset variable', sync(url.replace(CANARY, '${PENSTOCK_UNSET}')), /PENSTOCK_UNSET} has no value/],
    ['an unknown mode', sync(url, '--mode', 'merge'), /append, overwrite, upsert/],
    ['an unknown zone', sync(url, '--time-zone', 'Mars/Olympus'), /such as UTC/],
    ['a misspelt flag with a URL', sync(url, `--form=${url}`), /unknown option/],
    ['no target', ['sync', '--from', url], /--to/],
  ])('%s', async (_, args, message) => expectExit(await new Penstock().run(args), 2, message))

  const nodes =
    'nodes: [{ id: a, kind: source, connection: db, allTables: true }, { id: b, kind: sink, connection: db }]'
  test.each<[string, string, RegExp]>([
    ['broken syntax', `connections:\n  db: "${url}\n: [`, /job.yaml: Line \d+, column \d+: This is not valid YAML/],
    ['nothing in it', '', /job.yaml: /],
    ['an alias with no anchor', `connections: { db: *${CANARY} }\n${nodes}`, /job.yaml: .*not valid YAML/],
    ['an unknown setting', `connections: { db: "${url}" }\n${nodes}\nsettings: { paralelism: 2 }`, /paralelism/],
    ['an undefined connection', `connections: { other: "${url}" }\n${nodes}`, /"db" is not under "connections"/],
    ['an unknown connector', `connections: { db: { connector: oracle, password: ${CANARY} } }\n${nodes}`, /oracle/],
  ])('a job file with %s', async (_, content, message) => {
    const penstock = new Penstock()
    expectExit(await penstock.run(['run', penstock.file('job.yaml', content)]), 2, message)
  })
})
