import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { lines, scratch } from './support/databases.ts'
import { expectExit, Penstock } from './support/penstock.ts'

/** Buffers lie outside the heap, so its limit alone would not show rows piling up. */
const MOST_MEGABYTES = 400

async function expectFlatMemory(from: string, to: string) {
  const penstock = new Penstock()
  const reporter = penstock.file('peak.cjs', `process.on('exit', () => console.log(process.resourceUsage().maxRSS))`)
  const outcome = await penstock.run(['sync', '--from', from, '--to', to, '--tables', 'wide'], {
    NODE_OPTIONS: `--max-old-space-size=256 --require=${reporter}`,
  })
  expectExit(outcome, 0)
  expect(Number.parseInt(outcome.stdout) / 1024).toBeLessThan(MOST_MEGABYTES)
}

// The sources make rows as fast as they are asked. The targets stall, and keep only whether each value was right.
describeWith(['mariadb', 'postgres'], 'with a slow target and a 256 MiB heap, memory stays flat', () => {
  test('for three million rows of 1 KiB from MySQL', { timeout: 300_000 }, async () => {
    const [source, target] = await Promise.all([
      scratch('mariadb', `create view wide as select seq as id, repeat('x', 1024) as v from seq_1_to_3000000`),
      scratch(
        'postgres',
        `create unlogged table wide (id bigint, v text);
         create function slow() returns trigger language plpgsql as $$ begin
           if new.id = 1 then perform pg_sleep(4); end if;
           new.v := new.v = repeat('x', 1024); return new; end $$;
         create trigger slow before insert on wide for each row execute function slow()`,
      ),
    ])
    await expectFlatMemory(`${source.url}?sslmode=disable`, `${target.url}?sslmode=disable`)
    expect(await lines(target, 'select v, count(*), min(id), max(id), sum(id) from wide group by v')).toEqual([
      'true|3000000|1|3000000|4500001500000',
    ])
  })

  test('for rows into MySQL, over TLS', { timeout: 300_000 }, async () => {
    const [source, target] = await Promise.all([
      scratch('postgres', `create view wide as select generate_series(1, 60000) as id, repeat('x', 10000) as v`),
      scratch(
        'mariadb',
        `create table wide (id int, v text);
         create trigger slow before insert on wide for each row
           set new.v = (new.v = repeat('x', 10000)) + if(new.id = 1, sleep(5), 0)`,
      ),
    ])
    await expectFlatMemory(source.url, target.url)
    expect(await lines(target, 'select v, count(*), sum(id) from wide group by v')).toEqual(['1|60000|1800030000'])
  })
})
