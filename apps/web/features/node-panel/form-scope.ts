import {
  COMMON_TYPES,
  fitsPattern,
  typeText,
  type FlowTable,
  type GraphShapes,
  type OptionField,
  type Problem,
  type TransformNode,
} from '@penstock/core'
import type { Offers } from './pickers.tsx'

type Picks = NonNullable<OptionField['picks']>

/** What a transform's settings may name. */
export interface FormScope {
  /** Those that it applies to. */
  readonly tables: readonly FlowTable[]
  readonly offers: Readonly<Record<Picks, Offers>>
}

function columnsOf(tables: readonly FlowTable[]): Offers {
  return new Map(tables.flatMap(({ schema }) => schema?.columns.map(({ name, type }) => [name, typeText(type)]) ?? []))
}

export function formScope(inputs: GraphShapes['inputs'], only: TransformNode['only']): FormScope {
  const arriving = inputs['in'] ?? inputs['left'] ?? []
  const tables = arriving.filter(({ name }) => only?.some((pattern) => fitsPattern(pattern, name)) ?? true)
  return {
    tables,
    offers: {
      column: columnsOf(tables),
      'right-column': columnsOf(inputs['right'] ?? []),
      type: new Map(COMMON_TYPES.map((name) => [name, undefined])),
      table: new Map(arriving.map(({ name }) => [name, undefined])),
    },
  }
}

/** Those of the setting at `path`, or of any part of it. */
export function problemsAt(problems: readonly Problem[], path: readonly (string | number)[]): Problem[] {
  return problems.filter(({ at }) => path.every((key, depth) => at?.path?.[depth] === key))
}
