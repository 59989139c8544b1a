import { join } from 'node:path'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { CREATE, FILL } from '../../../packages/runtime/test/cassandra/every-type.ts'
import { held, keyspace, NEEDS } from '../../../packages/runtime/test/cassandra/support.ts'
import { scratch } from '../../../packages/runtime/test/support/databases.ts'
import { expectExit, Penstock } from './support/penstock.ts'

const example = (name: string): string => join(import.meta.dirname, '../../../examples', name)

async function printed(args: readonly string[], variables: Record<string, string> = {}): Promise<string[]> {
  const outcome = await new Penstock().run(args, variables)
  expectExit(outcome, 0)
  return outcome.stdout.trimEnd().split('\n').sort()
}

describeWith(NEEDS, 'Cassandra on the command line', () => {
  test('the example prints every type, and a URL holds hosts and options', async () => {
    const { url } = await keyspace(...CREATE, ...FILL)
    const [full, , nulls] = await printed(['run', example('cassandra-to-console.yaml')], { CASSANDRA_URL: url })
    expect(full).toBe(
      String.raw`{"textcol":"a","blobcol":"\\x00ff","writetime(blobcol)":1714870923004005,"boolcol":true,"smallintcol":32767,` +
        '"tinyintcol":127,"intcol":2147483647,"bigintcol":9007199254740993,"varintcol":123456789012345678901234567890123456789012,' +
        '"floatcol":0.1,"doublecol":0.30000000000000004,"decimalcol":15000,"datecol":"2024-02-29","timecol":"23:59:59.999999999",' +
        '"timestampcol":"2024-05-05 01:02:03.004+00","uuidcol":"123e4567-e89b-12d3-a456-426614174000","inetcol":"10.0.0.1",' +
        '"durationcol":"1y6mo2d3h4ns","listcol":["2024-05-05 01:02:03.004+00"],"mapcol":{"7":9007199254740993},' +
        String.raw`"setcol":["a\"","b"],"tuplecol":{"field1":1,"field2":"x","field3":1.50},` +
        '"udtcol":{"street":"长安街","Zip":100000,"since":"1969-12-31 23:59:59.999+00"}}',
    )
    expect(Object.values(JSON.parse(nulls!))).toEqual(['c', ...Array.from({ length: 22 }, () => null)])

    const from = `${url.replace('@', '@127.0.0.1,')}?useSSL=false&column=textCol,intCol&allowFiltering=true&consistencyLevel=one`
    expect(
      await printed(['sync', '--from', from, '--to', '-', '--tables', 'addax_src', '--where', 'intCol > 0']),
    ).toEqual(['{"textcol":"a","intcol":2147483647}'])
  })

  test('the example from Postgres creates its keys', async () => {
    const from = await scratch(
      'postgres',
      `create table orders (id int primary key, customer text, created date);
       insert into orders values (1, 'li', '2024-01-01'), (2, 'li', '2024-02-01'), (3, 'wu', '2024-03-01')`,
    )
    const to = await keyspace()
    await printed(['run', example('postgres-to-cassandra.yaml')], { POSTGRES_URL: from.url, CASSANDRA_URL: to.url })
    expect(await held(to, 'SELECT * FROM orders PER PARTITION LIMIT 1')).toEqual(['li|2024-02-01|2', 'wu|2024-03-01|3'])
  })
})
