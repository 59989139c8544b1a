// Tables in a folder as pyarrow reads and writes them. Nothing here shares code with the connector.
import { join } from 'node:path'
import { ensurePyarrow, pythonProcess, type ScratchFolder } from '@penstock/testing'
import { textOf, type Shape, type Value } from '../../../formats/test/support/pyarrow.ts'

type Row = (string | null)[]

export const python = pythonProcess(ensurePyarrow)

const DUMP = join(import.meta.dirname, '../../../formats/test/support/dump.py')

/** pyarrow finds the files, the partitions and the union of the columns. */
const READ = `
import base64, json, os, runpy, sys, tempfile
import pyarrow as pa, pyarrow.csv, pyarrow.dataset as ds
with tempfile.TemporaryDirectory() as folder:
    root = folder + "/table"
    for name, content in given["files"].items():
        os.makedirs(os.path.dirname(f"{root}/{name}"), exist_ok=True)
        with open(f"{root}/{name}", "wb") as file:
            file.write(base64.b64decode(content))
    keys = ds.partitioning(pa.schema([(key, pa.string()) for key in given["keys"]]), flavor="hive")
    kind = given["format"]
    if kind == "parquet":
        kind = ds.ParquetFileFormat(arrow_extensions_enabled=True)
    elif kind == "csv":
        texts = {name: pa.string() for name in ds.dataset(root, format=kind).schema.names}
        kind = ds.CsvFileFormat(
            pa.csv.ParseOptions(newlines_in_values=True),
            convert_options=pa.csv.ConvertOptions(
                column_types=texts, null_values=[""], strings_can_be_null=True, quoted_strings_can_be_null=False))
    found = ds.dataset(root, format=kind, partitioning=keys)
    schemas = [part.physical_schema for part in found.get_fragments()] + [keys.schema]
    schema = pa.unify_schemas(schemas, promote_options="permissive")
    schema = pa.schema([field.with_nullable(True) for field in schema])
    table = ds.dataset(root, schema=schema, format=kind, partitioning=keys).to_table()
    with pa.ipc.new_stream(folder + "/rows", table.schema) as out:
        out.write_table(table)
    with open(folder + "/list", "w") as file:
        json.dump([["arrow-stream", folder + "/rows"]], file)
    sys.argv = ["", folder + "/list", folder + "/dump"]
    runpy.run_path(given["dump"])
    with open(folder + "/dump") as file:
        [result] = json.load(file)
`

export const isVisible = (name: string) => !/(?:^|\/)[._]/.test(name)

/** The rows of a table's folder, or of one file, as canonical text, in the numeric order of the first column. */
export async function readWithPyarrow(folder: ScratchFolder, table: string): Promise<Row[]> {
  const names = (await folder.list()).filter(
    (name) => (name === table || name.startsWith(`${table}/`)) && isVisible(name),
  )
  if (names.length === 0) return []
  const contents = await Promise.all(names.map(async (name) => [name, (await folder.get(name)).toString('base64')]))
  const { shapes, values } = await python<{ shapes: Shape[]; values: Value[][] }>(READ, {
    files: Object.fromEntries(contents),
    keys: Array.from(names[0]!.matchAll(/([^/=]+)=[^/]*\//g), ([, key]) => decodeURIComponent(key!)),
    format: /\.(csv|orc|arrow)(?:\.gz)?$/.exec(names[0]!)?.[1] ?? 'parquet',
    dump: DUMP,
  })
  const rows = values[0]!.map((_, row) => values.map((column, i) => textOf(column[row]!, shapes[i]!)))
  return rows.sort(([a], [b]) => Number(a) - Number(b))
}

/** A file's bytes. `table` is a Python expression, in which `pa` is pyarrow. */
export async function pyarrowFile(
  table: string,
  { format = 'parquet', rowsPerGroup = 1 << 20, given = null as unknown } = {},
): Promise<Buffer> {
  const script = `
import base64, datetime, decimal
import pyarrow as pa, pyarrow.orc, pyarrow.parquet
out = pa.BufferOutputStream()
table = ${table}
${format === 'orc' ? 'pa.orc.write_table(table, out)' : `pa.parquet.write_table(table, out, row_group_size=${rowsPerGroup})`}
result = base64.b64encode(out.getvalue()).decode()`
  return Buffer.from(await python<string>(script, given), 'base64')
}
