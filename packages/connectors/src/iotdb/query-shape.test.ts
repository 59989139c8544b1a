import { expect, test } from 'vitest'
import { shapeOf } from './query-shape.ts'
import { pathNodes, pathSql, patternSql, patternTest } from './text.ts'

test.for([
  ['tree', 'select * from root.sg.** align by device'],
  ['tree', "select a, abs(b) as c from root.sg.limit.*, root.x.`group by` where s = 'limit 1' or a in (1, 2);"],
  ['tree', 'select d1.*/2, d2.*/3 from root.sg where (a > 1) order by time desc'],
  ['table', 'select time, cast(v as double) "order" from db.t x /* limit 1 */ where not (v > 1) -- group by'],
] as const)('conditions may be added in the %s model to: %s', ([model, sql]) => {
  expect(shapeOf(sql, model)).toMatchObject({ isRowWise: true, onlyReads: true })
})

test.for([
  ['tree', 'select a from root.sg.d limit 5'],
  ['tree', 'select a from root.sg.d OFFSET 5'],
  ['tree', 'select * from root.sg.d slimit 1'],
  ['tree', 'select count(a) from root.sg.d'],
  ['tree', 'select last a from root.sg.d'],
  ['tree', 'select a from root.sg.d fill(previous)'],
  ['tree', 'select a from root.sg.d where diff(a) > 1'],
  ['tree', 'select `my udf`(a) from root.sg.d'],
  ['tree', 'select avg(a) from root.sg.d group by ([0, 9), 1ms) limit 1'],
  ['tree', 'show devices'],
  ['table', 'select distinct g from t'],
  ['table', 'select time, g from t group by time, g'],
  ['table', 'select * from t, u'],
  ['table', 'select * from t join u on t.time = u.time'],
  ['table', 'select * from t where v > (select avg(v) from t)'],
  ['table', 'select v from t union all select v from u'],
  ['table', 'with w as (select * from t limit 1) select * from w'],
  ['table', 'select * from tumble(data => t, size => 1s)'],
  ['table', 'select 1'],
] as const)('this runs as it is in the %s model: %s', ([model, sql]) => {
  expect(shapeOf(sql, model)).toMatchObject({ isRowWise: false, onlyReads: true })
})

test.for(['delete from root.sg.**', 'select a into root.x.d(a) from root.sg.d', 'drop table t', ''])(
  '"%s" is no query',
  (sql) => expect(shapeOf(sql, 'tree').onlyReads).toBe(false),
)

test('a query is taken apart at its own keywords and commas only', () => {
  expect(
    shapeOf("SELECT round(a, 1) AS `x,y`, b FROM root.a, root.b WHERE s = 'it''s from' ALIGN BY DEVICE ;", 'tree'),
  ).toMatchObject({
    items: [{ expression: 'round(a, 1)', alias: '`x,y`' }, { expression: 'b' }],
    from: ['root.a', 'root.b'],
    where: "s = 'it''s from'",
    align: 'ALIGN BY DEVICE',
  })
})

test('paths keep odd nodes whole, and only a bare star is a wildcard', () => {
  const nodes = ['10.0.0.1', 'a`b', '*', '42', 'x from y']
  expect(pathNodes(pathSql(nodes))).toEqual(nodes)
  expect(patternSql('root.pump-7.`*`.d*.**')).toBe('root.`pump-7`.`*`.d*.**')
  expect(() => pathNodes('root..a')).toThrow('is not a path')
  const paths = [['a'], ['a', 'd1'], ['a', 'x', 'd.2'], ['ab', 'd1'], ['a', '*']]
  const matching = (pattern: string) => paths.filter(patternTest(pattern)).map((path) => path.join('/'))
  expect(matching('root.a.**')).toEqual(['a/d1', 'a/x/d.2', 'a/*'])
  expect(matching('root.*.d*')).toEqual(['a/d1', 'ab/d1'])
  expect(matching('root.a.`*`')).toEqual(['a/*'])
})
