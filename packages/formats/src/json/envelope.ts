// Tells an object that only wraps the records, such as {"total":2,"data":[...]}, from one that is a record itself.
import { CLOSE_LIST, CLOSE_OBJECT, COMMA, OPEN_LIST, OPEN_OBJECT, TooDeep, type Scanner } from './scanner.ts'
import { Unexpected } from './window.ts'

/** What APIs and export tools put beside their records. Any other key may be data, so its object is a record. */
const ENVELOPE_KEY = new RegExp(
  '^(?:(?:total|row|record|item|result|page)?(?:count|size)|total(?:pages?|rows|records|items|results|elements)?' +
    '|(?:current|per|next|prev|last)?page(?:s|no|num|number|index|info|token)?|pagination|paging|limit|offset' +
    '|(?:next|prev|previous)(?:cursor|link|url|token)?|cursor|has(?:more|next)|links|meta(?:data)?' +
    '|(?:status|err|error|ret)?(?:code|msg|message)|status|success|ok|errors?|errno|(?:request|trace)id|took' +
    '|(?:api|schema)?version|schema|(?:generated|exported)(?:at)?|odata(?:context|count|nextlink))$',
)
const MAX_WRAPPERS = 4

export function isEnvelopeKey(key: string): boolean {
  return ENVELOPE_KEY.test(key.toLowerCase().replace(/[_@$.-]/g, ''))
}

export interface OuterObject {
  /** The keys that lead to each list of objects, or empty list, within it. */
  readonly lists: string[][]
  /** The keys that lead to every other value. */
  readonly others: string[][]
  /** The keys of the first object in its first list. */
  readonly recordKeys: string[]
}

function noteList(scanner: Scanner, path: string[], outer: OuterObject): void {
  const { at } = scanner
  scanner.at++
  const first = scanner.peek()
  const isFirst = outer.lists.length === 0
  ;(first === OPEN_OBJECT || first === CLOSE_LIST ? outer.lists : outer.others).push(path)
  if (isFirst && scanner.takes(OPEN_OBJECT) && scanner.peek() !== CLOSE_OBJECT) {
    do {
      outer.recordKeys.push(scanner.key())
      scanner.value()
    } while (scanner.takes(COMMA))
  }
  scanner.at = at
  scanner.value()
}

function noteMembers(scanner: Scanner, parents: readonly string[], outer: OuterObject): void {
  scanner.expect(OPEN_OBJECT)
  if (scanner.takes(CLOSE_OBJECT)) return
  do {
    const key = scanner.key()
    const path = [...parents, key]
    const next = isEnvelopeKey(key) ? undefined : scanner.peek()
    if (next === OPEN_LIST) noteList(scanner, path, outer)
    else if (next === OPEN_OBJECT && path.length < MAX_WRAPPERS) noteMembers(scanner, path, outer)
    else {
      outer.others.push(path)
      scanner.value()
    }
  } while (scanner.takes(COMMA))
  scanner.expect(CLOSE_OBJECT)
}

/** What the file's only object holds, as far as the window shows it. Undefined for any other file. */
export function outerObject(scanner: Scanner): OuterObject | undefined {
  const { at, line } = scanner
  const outer: OuterObject = { lists: [], others: [], recordKeys: [] }
  try {
    noteMembers(scanner, [], outer)
    scanner.peek()
    return scanner.at === scanner.end ? outer : undefined
  } catch (error) {
    if (!(error instanceof Unexpected || error instanceof TooDeep)) throw error
    // Reading will meet any fault again, and report it.
    return outer
  } finally {
    Object.assign(scanner, { at, line })
  }
}

/** The keys that lead to the records; none if the object is one itself. `known` are the names of the table's columns. */
export function recordsPath({ lists, others, recordKeys }: OuterObject, known: ReadonlySet<string>): string[] {
  const [path = []] = lists
  if (lists.length !== 1 || !others.every((keys) => isEnvelopeKey(keys.at(-1)!))) return []
  const countKnown = (keys: readonly string[]): number => new Set(keys.filter((key) => known.has(key))).size
  const outerKeys = [path, ...others].map(([key]) => key!)
  return known.has(path[0]!) && countKnown(outerKeys) > countKnown(recordKeys) ? [] : path
}
