import { describe, expect, test } from 'vitest'
import { problemText } from '@penstock/core'
import { Bench, table } from '../testing/harness.ts'

const bench = new Bench()
const orders = table({
  id: ['int64', '1', '2', '3'],
  amount: ['decimal(10,2)', '1', '0', null],
  code: ['text', '7', 'x', '9'],
  day: ['date', null, null, null],
  big: ['decimal(38,0)', null, null, null],
})

describe('a faulty expression is refused, and marked', () => {
  test.each([
    ["  '中😀' || amuont", 'amuont', /no column "amuont".*Did you mean "amount"/],
    ['code = "paid"', '"paid"', /Choose from id, amount.*single quotes/],
    ["'中😀' || uper(code)", 'uper(code)', /uper does not exist.*"upper"/],
    ['amount + then', 'then', /syntax error/],
    ['amount +', '+', /ends too soon|syntax error/],
    ['1 + sum(amount)', 'sum(amount)', /cannot use an aggregate/],
    ['geomean(amount)', undefined, /cannot use an aggregate/],
    ['row_number() over ()', 'row_number() over ()', /window function/],
    ['unnest([1, 2])', 'unnest([1, 2])', /Explode/],
    ["(select 1 from read_csv('orders.csv'))", undefined, /cannot hold a query or read a table or file/],
    ["read_text('orders.csv')", undefined, /cannot read a table or file/],
    ["current_setting('temp_directory')", undefined, /cannot be used here/],
    ["columns('a.*')", undefined, /name each column/],
    ['#1', '#1', /by its place/],
    ['id + ?', '?', /placeholder/],
    ['id, code', undefined, /exactly one expression/],
    ['id as x', undefined, /exactly one expression/],
    ['id from orders', undefined, /exactly one expression/],
    ['distinct id', undefined, /exactly one expression/],
    ['id union select 2', undefined, /exactly one expression/],
    ['id;', undefined, /exactly one expression/],
    ['-- nothing', undefined, /./],
    ['1) + (2', ')', /syntax error/],
    ['1; select 2', undefined, /single SELECT/],
    ['code + id', '+', /VARCHAR, BIGINT/],
    ["day > '2024-13-01'", "'2024-13-01'", /not a valid DATE/],
    ["day + interval 'soon'", undefined, /not a valid INTERVAL/],
    ["day = '2024-01-01 10:00'", "'2024-01-01 10:00'", /would be rounded/],
    ["amount in ('1.50', '1.504')", "'1.504'", /would be rounded/],
    ["code->'a'->>'b' = 'x'", undefined, /Put brackets/],
    ["repeat('x', 20000)", undefined, /more than 10,000 characters/],
    [`id + ${'9'.repeat(39)}`, '9'.repeat(39), /at most 38 digits/],
    ['code = 7', undefined, /mixes text with a number/],
    ['coalesce(amount, big)', undefined, /would be rounded to DECIMAL\(38, 0\)/],
    ['cast(amount as decimal)', 'cast(amount as decimal)', /three places/],
    ['amount / 0', '0', /divides by zero/],
    ["regexp_matches(code, '(')", undefined, /missing \)/],
    ["strptime(code, '%Q')", undefined, /%Q/],
    ['300::tinyint', undefined, /out of range/],
  ])('%#: %s', async (expression, marked, message) => {
    const problem = await bench.fault(orders, 'compute', { columns: [{ name: 'x', expression }] })
    expect(problemText(problem, 'en')).toMatch(message)
    expect(problemText(problem, 'en')).not.toMatch(/slot_|operands/)
    expect(problem).toMatchObject({
      code: 'invalid',
      at: { node: 'compute', path: ['options', 'columns', 0, 'expression'] },
    })
    const { offset, length } = problem.at as { offset: number; length: number }
    const text = expression.slice(offset, offset + length)
    expect(text).toEqual(marked ?? expect.stringMatching(/./))
  })

  test('in the text as it was typed, before its parameters were filled', async () => {
    const written = "code = '${code}' and amuont > 0"
    const filled = new Map([['condition', written]])
    const { at } = await bench.fault(orders, 'filter', { condition: "code = 'a' and amuont > 0" }, { filled })
    expect(at).toMatchObject({ offset: written.indexOf('amuont'), length: 6 })
  })

  test('where it is too large or too deep', async () => {
    const refusal = async (condition: string): Promise<string> =>
      (await bench.fault(orders, 'filter', { condition })).message.en
    expect(await refusal(`coalesce(${'abs(id), '.repeat(2_001)}1) > 0`)).toMatch(/at most 2000 calls/)
    expect(await refusal(`${'repeat('.repeat(30)}code${', 1)'.repeat(30)} = ''`)).toMatch(/nested too deeply/)
    expect(await refusal(`amount${' // 1.0'.repeat(30)} > 0`)).toMatch(/nested too deeply/)
    expect(await refusal(`${'not ('.repeat(5_000)}true${')'.repeat(5_000)}`)).toMatch(/depth/)
  })

  test('a condition must be true or false', async () => {
    expect((await bench.fault(orders, 'filter', { condition: 'id' })).message.en).toMatch(/this is int64/)
  })
})

describe('a row on which an expression fails', () => {
  test('is rejected with its node, column, reason and values', async () => {
    const { values, failures } = await bench.run(orders, 'compute', {
      columns: [{ name: 'n', expression: 'code::double + id' }],
    })
    expect(values.n).toEqual(['8', '12'])
    expect(failures).toMatchObject([{ node: 'compute', column: 'n', values: { id: '2', code: 'x', day: null } }])
    expect(failures[0]!.reason.en).toBe("code::double + id cannot be computed: Could not convert string 'x' to DOUBLE.")
  })

  test('is found also where the expression calls error() or random()', async () => {
    const condition = "case when amount = 0 then error('free: ' || id) else random() < 2 end"
    const { values, failures } = await bench.run(orders, 'filter', { condition })
    expect(values.id).toEqual(['1', '3'])
    expect(failures.map(({ reason }) => reason.en)).toEqual([expect.stringMatching(/computed: free: 2\.$/)])
  })

  test('is one of thousands, which are all told apart', async () => {
    const codes = Array.from({ length: 6_000 }, (_, row) => (row % 3 === 0 ? `${row}` : `x${row}`))
    const { values, failures } = await bench.run(table({ code: ['text', ...codes] }), 'compute', {
      columns: [{ name: 'n', expression: 'code::int' }],
    })
    expect(values.n).toEqual(codes.filter((_, row) => row % 3 === 0))
    expect(failures.map((failure) => failure.values.code)).toEqual(codes.filter((_, row) => row % 3 !== 0))
  })
})
