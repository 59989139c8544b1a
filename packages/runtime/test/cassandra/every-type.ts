// A table with a column of each type, whose rows are ordinary, extreme and NULL.
export const CREATE = [
  'CREATE TYPE place (street text, "Zip" int, since timestamp)',
  `CREATE TABLE addax_src (textCol text PRIMARY KEY, blobCol blob, boolCol boolean, smallintCol smallint,
     tinyintCol tinyint, intCol int, bigintCol bigint, varintCol varint, floatCol float, doubleCol double,
     decimalCol decimal, dateCol date, timeCol time, timeStampCol timestamp, uuidCol uuid, inetCol inet,
     durationCol duration, listCol list<timestamp>, mapCol map<int, bigint>, setCol set<text>,
     tupleCol tuple<int, text, decimal>, udtCol frozen<place>)`,
]

export const COLUMNS =
  `textCol blobCol writetime(blobCol) boolCol smallintCol tinyintCol intCol bigintCol varintCol floatCol
  doubleCol decimalCol dateCol timeCol timeStampCol uuidCol inetCol durationCol listCol mapCol setCol tupleCol
  udtCol`.split(/\s+/)

const insert = (values: string): string =>
  `INSERT INTO addax_src (${COLUMNS.filter((name) => !name.includes('(')).join()}) VALUES (${values})
   USING TIMESTAMP 1714870923004005`

export const FILL = [
  insert(`'a', 0x00ff, true, 32767, 127, 2147483647, 9007199254740993, 123456789012345678901234567890123456789012, 0.1,
    0.30000000000000004, 15e3, '2024-02-29', '23:59:59.999999999', '2024-05-05T01:02:03.004Z',
    123e4567-e89b-12d3-a456-426614174000, '10.0.0.1', 18mo2d3h4ns, ['2024-05-05T01:02:03.004Z'], {7: 9007199254740993},
    {'b', 'a"'}, (1, 'x', 1.50), {street: '长安街', "Zip": 100000, since: '1969-12-31T23:59:59.999Z'}`),
  insert(`'b🚀', 0x, false, -32768, -128, -2147483648, -9223372036854775808, -129, -1.5, 5e-324,
    -0.000000000000000000000000000000000000000123450, '0001-01-01', '00:00:00', '1969-12-31T23:59:59.999Z',
    ffffffff-ffff-ffff-ffff-ffffffffffff, '2001:db8::1', -90m, [], {}, {''}, (null, '', null), {street: null}`),
  `INSERT INTO addax_src (textCol) VALUES ('c')`,
]

const NULLS = ['c', ...COLUMNS.slice(1).map(() => null)]

/** As psql shows them. */
export const IN_POSTGRES = [
  // oxfmt-ignore
  ['a', '\\x00ff', '1714870923004005', 't', '32767', '127', '2147483647', '9007199254740993',
    '123456789012345678901234567890123456789012', '0.1', '0.30000000000000004', '15000', '2024-02-29', '23:59:59.999999999',
    '2024-05-05 01:02:03.004+00', '123e4567-e89b-12d3-a456-426614174000', '10.0.0.1', '1y6mo2d3h4ns',
    '{"2024-05-05 01:02:03.004+00"}', '{"7": 9007199254740993}', '{"a\\"",b}', '{"field1": 1, "field2": "x", "field3": 1.50}',
    '{"Zip": 100000, "since": "1969-12-31 23:59:59.999+00", "street": "长安街"}'],
  // oxfmt-ignore
  ['b🚀', '\\x', '1714870923004005', 'f', '-32768', '-128', '-2147483648', '-9223372036854775808', '-129', '-1.5', '5e-324',
    '-0.000000000000000000000000000000000000000123450', '0001-01-01', '00:00:00', '1969-12-31 23:59:59.999+00',
    'ffffffff-ffff-ffff-ffff-ffffffffffff', '2001:db8::1', '-1h30m', null, null, '{""}',
    '{"field1": null, "field2": "", "field3": null}', '{"Zip": null, "since": null, "street": null}'],
  NULLS,
]
