import type { TransformKind } from '@penstock/core'
import { aggregate } from './blocking/aggregate.ts'
import { deduplicate } from './blocking/deduplicate.ts'
import { join } from './blocking/join.ts'
import { lookup } from './blocking/lookup.ts'
import { sql } from './blocking/sql.ts'
import type { Planner } from './step.ts'
import { cast } from './steps/cast.ts'
import { compute } from './steps/compute.ts'
import { explode } from './steps/explode.ts'
import { filter, rowKindFilter } from './steps/filter.ts'
import { jsonPath } from './steps/json-path.ts'
import { mask } from './steps/mask.ts'
import { copy, select } from './steps/select.ts'
import { regexExtract, replace, split } from './steps/text.ts'
import { union } from './steps/union.ts'
import { validate } from './steps/validate.ts'

/** The engine itself renames and filters tables. */
export const PLANNERS = {
  select,
  compute,
  cast,
  copy,
  replace,
  split,
  'regex-extract': regexExtract,
  'json-path': jsonPath,
  mask,
  filter,
  validate,
  explode,
  'row-kind-filter': rowKindFilter,
  deduplicate,
  join,
  lookup,
  aggregate,
  sql,
  union,
  'table-merge': union,
} satisfies { readonly [Kind in TransformKind]?: Planner<Kind> }
