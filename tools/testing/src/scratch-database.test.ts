import { expect, onTestFinished, test } from 'vitest'
import { run } from '@penstock/servers'
import { privateServer, scratchDatabase, serverCa } from './index.ts'
import { describeWith } from './vitest.ts'

for (const name of ['mariadb', 'mysql', 'postgres'] as const) {
  describeWith([name], `a scratch database on ${name}`, () => {
    async function scratch() {
      const database = await scratchDatabase(name)
      onTestFinished(database.drop)
      return database
    }

    test('gives every value back intact', async () => {
      const { sql } = await scratch()
      const values = [null, '', 'NULL', 'a\nb\r\n\tc\n', ' "x", <row> &amp; ', '西安 😀', String.raw`\N`]
      const literal = (value: string) => `'${name === 'postgres' ? value : value.replaceAll('\\', '\\\\')}'`
      const list = values.map((value) => (value === null ? 'null' : literal(value))).join(', ')
      expect(await sql(`select ${list}`)).toEqual([values])
      expect(await sql("select ''; select null; select 1 where 1 = 0; select 2")).toEqual([[''], [null], ['2']])
    })

    test('shows bytes in hex and times in UTC', async () => {
      const { sql } = await scratch()
      expect(
        await sql(
          name === 'postgres'
            ? String.raw`select '\x00ff'::bytea, to_timestamp(0)::timestamp`
            : "select x'00ff', from_unixtime(0)",
        ),
      ).toEqual([[name === 'postgres' ? String.raw`\x00ff` : '0x00FF', '1970-01-01 00:00:00']])
    })

    test('stops at the first error', async () => {
      const { sql } = await scratch()
      await expect(sql('create table t (n int); select * from absent; insert into t values (1)')).rejects.toThrow(
        'absent',
      )
      expect(await sql('select count(*) from t')).toEqual([['0']])
    })

    test('offers a certificate that the test authority signed for 127.0.0.1 alone', async () => {
      const { connection } = await scratch()
      const verify = (identity: string) =>
        run({
          file: 'openssl',
          args: [
            's_client',
            `-connect=127.0.0.1:${connection.options.port}`,
            `-starttls=${connection.connector}`,
            `-CAfile=${serverCa(name)}`,
            '-verify_return_error',
            identity,
          ],
        })
      expect(await verify('-verify_ip=127.0.0.1')).toContain('Verification: OK')
      await expect(verify('-verify_hostname=localhost')).rejects.toThrow(/hostname mismatch/i)
    })
  })
}

for (const name of ['mariadb', 'postgres'] as const) {
  describeWith([name], `a private ${name}`, () => {
    test('keeps its data through a crash, and starts empty when brought up after one', async () => {
      const server = await privateServer(name)
      onTestFinished(() => server.down())
      const { sql, database } = await scratchDatabase(server)
      await sql('create table t (n int); insert into t values (7)')
      await server.kill()
      await expect(sql('select 1')).rejects.toThrow(/connect/)
      await server.start()
      expect(await sql('select n from t')).toEqual([['7']])
      await server.kill()
      await server.up()
      await expect(sql('select 1')).rejects.toThrow(database)
    })
  })
}
