// The columns of a JSON file, from its first records.
import { listNames, say, type Localized } from '@penstock/core'
import { distinctNames } from '../columnar/names.ts'
import { badFile } from '../errors.ts'
import type { InputFile, ReadSettings } from '../format.ts'
import { givenTypes, plainColumn, sampleNote, settleColumns, TypeGuess, type SettledColumns } from '../text/index.ts'
import { outerObject, recordsPath } from './envelope.ts'
import { Keys } from './keys.ts'
import { Records, type Wrapping } from './records.ts'
import { ColumnSample, SAMPLE_BYTES } from './sample.ts'
import { BOOLEAN, ESCAPED_STRING, isEndless, NESTED, NULL, NUMBER, STRING, unescape } from './scanner.ts'
import type { Scanner } from './scanner.ts'

export interface Description extends SettledColumns {
  /** The key of each column. */
  readonly keys: readonly string[]
  readonly wrapping: Wrapping
}

/** Of a file that is larger than `SAMPLE_BYTES`. A smaller one is seen whole. */
export const SAMPLE_RECORDS = 20_000
/** NaN or an infinity, with or without quotes. */
const ENDLESS = 32

function findWrapping(scanner: Scanner, option: string | undefined, known: readonly string[]): [Wrapping, Localized[]] {
  const outer = outerObject(scanner)
  if (option) {
    // A key may itself have a dot.
    const path = outer?.lists.find((keys) => keys.join('.') === option) ?? (option === '.' ? [] : option.split('.'))
    return [{ path, given: true }, []]
  }
  const path = outer ? recordsPath(outer, new Set(known)) : []
  const wrapping = { path, given: false }
  if (!outer?.lists[0] || (path.length === 0 && outer.recordKeys.length === 0)) return [wrapping, []]
  const list = outer.lists[0].join('.')
  if (path.length === 0) {
    const note = say(
      `The file is one object, and is read as one row. If its rows are the items of "${list}", set the "records" option (in a URL, ?records=${list}).`,
      `文件只有一个对象，按一行读取。如果 "${list}" 中的每一项才是一行，请设置 records 选项（URL 中写作 ?records=${list}）。`,
    )
    return [wrapping, [note]]
  }
  const others = listNames(outer.others.map((keys) => keys.join('.')))
  const note = say(
    `The rows are the items of "${list}"${others && `, and what is beside it is left out: ${others}`}. The "records" option overrides this.`,
    `"${list}" 中的每一项读作一行${others && `，以下同级内容不读取：${others}`}。可用 records 选项更改。`,
  )
  return [wrapping, [note]]
}

function sampleRecord({ row, line, scanner: { bytes } }: Records, samples: ColumnSample[]): void {
  for (let i = 0; i < row.count; i++) {
    let [kind, start, end] = [row.kinds[i]!, row.starts[i]!, row.ends[i]!]
    if (kind === NULL) continue
    if (kind === STRING || kind === ESCAPED_STRING) {
      start++
      end = kind === STRING ? end - 1 : Math.max(unescape(bytes, start, end - 1), start)
      kind = STRING
    }
    ;(samples[row.places[i]!] ??= new ColumnSample()).add(
      isEndless(bytes, start, end) ? ENDLESS : kind,
      start,
      end,
      line,
    )
  }
}

function guessOf(sample: ColumnSample | undefined, bytes: Uint8Array, declared: boolean): TypeGuess {
  const guess = new TypeGuess()
  if (!sample || sample.has(NESTED)) return guess
  sample.show(guess, bytes, NUMBER, 'addNumber')
  sample.show(guess, bytes, BOOLEAN, 'add')
  sample.show(guess, bytes, ENDLESS, 'add')
  sample.show(guess, bytes, STRING, declared ? 'add' : 'addString')
  return guess
}

/** Those of `wanted` that no column stands for. Their keys may come later. */
function lacking(names: readonly string[], wanted: readonly string[]): string[] {
  const fold = (name: string): string => name.trim().toLowerCase()
  const [own, asked] = [new Set(names), new Set(wanted)]
  const spare = new Set(names.filter((name) => !asked.has(name)).map(fold))
  return [...asked].filter((name) => !own.has(name) && !spare.has(fold(name)))
}

/** `hasMore` says that the file is only the start of the rows. */
export async function describeJson(file: InputFile, settings: ReadSettings, hasMore = false): Promise<Description> {
  const found = new Keys()
  const records = new Records(file, settings.encoding, found)
  try {
    const wanted = [...(settings.expected ?? []).map(({ name }) => name), ...Object.keys(settings.types ?? {})]
    await records.advance(SAMPLE_BYTES)
    const [wrapping, notes] = findWrapping(records.scanner, settings.records, wanted)
    records.wrapping = wrapping
    const samples: ColumnSample[] = []
    let objects = 0
    while (records.number === 0 && !records.finished) {
      while ((records.scanner.done || records.number < SAMPLE_RECORDS) && records.next()) {
        objects += Number(records.isObject)
        sampleRecord(records, samples)
      }
      if (records.number === 0 && !records.finished) await records.advance(SAMPLE_BYTES)
    }
    if (records.number > 0 && objects === 0) {
      throw badFile(
        file,
        say('it holds no JSON objects, so its values have no names.', '其中没有 JSON 对象，值没有字段名。'),
        say('Write each row as an object, such as {"id":1}.', '请将每一行写成对象，例如 {"id":1}。'),
      )
    }
    const own = distinctNames(found.names)
    const extra = lacking(own, wanted)
    const names = [...own, ...extra]
    const given = givenTypes(names, settings)
    const guesses = names.map((_, i) => guessOf(samples[i], records.scanner.bytes, given[i]?.declared === true))
    const whole = records.finished && !hasMore
    const settled = settleColumns(names, guesses, settings, { whole })
    return {
      columns: settled.columns.map((column, i) =>
        !given[i] && samples[i]?.has(NESTED) ? plainColumn(names[i]!, { kind: 'json' }) : column,
      ),
      notes: [...notes, ...settled.notes, ...(whole ? [] : [sampleNote(records.number)])],
      settled: settled.settled,
      keys: [...found.names, ...extra],
      wrapping,
    }
  } finally {
    await records.scanner.close()
  }
}
