import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { graph, sink } from '../graph/support.ts'
import { hiveOn, selected } from './support.ts'

describeWith(['hive'], 'a SQL script on Hive', () => {
  test('keeps values as values, and names the statement that fails', async () => {
    const hive = await hiveOn('local')
    const value = `a'; --\\ "b`
    const script = `--it's a view; really
      set hive.exec.dynamic.partition.mode=nonstrict;
      create view notes as select '\${note}' as note, ";" as mark;
      drop table notes`
    const job = graph({ script: sink(hive, { script }) }, [], { parameters: [{ name: 'note', value }] })
    expect((await job.run()).errors).toEqual([
      expect.stringMatching(/^Statement 3 of 3 \(line 4: drop table notes\) failed/),
    ])
    expect(await selected(hive, 'select * from notes')).toEqual([`${value}|;`])
  })
})
