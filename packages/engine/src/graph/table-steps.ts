// The steps that look only at tables' names.
import { fitsPattern, wantedTableName, type TransformOptions } from '@penstock/core'
import { renamed, type Flow } from './flow.ts'

export function tableMatcher(patterns: readonly string[]): (flow: Flow) => boolean {
  const exact = new Set(patterns)
  const wild = patterns.filter((pattern) => /[*?]/.test(pattern))
  return ({ name, plainName }) =>
    [name, plainName].some((each) => exact.has(each) || wild.some((pattern) => fitsPattern(pattern, each)))
}

export function filterTables(flows: readonly Flow[], { include, exclude }: TransformOptions<'table-filter'>): Flow[] {
  const [isIncluded, isExcluded] = [tableMatcher(include), tableMatcher(exclude)]
  return flows.filter((flow) => (include.length === 0 || isIncluded(flow)) && !isExcluded(flow))
}

export function renameTables(flows: readonly Flow[], options: TransformOptions<'table-rename'>): Flow[] {
  const { find, replacement } = options
  const byHand = new Map(options.names.map(({ table, as }) => [table, as]))
  return flows.map((flow) => {
    const { plainName } = flow
    const replaced = find === undefined ? plainName : plainName.replaceAll(find, () => replacement)
    const name = wantedTableName(replaced, options, byHand.get(flow.name) ?? byHand.get(plainName))
    return name === plainName || name === '' ? flow : renamed(flow, name)
  })
}
