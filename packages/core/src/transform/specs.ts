import type * as z from 'zod'
import type { TransformKind } from '../job/document.ts'
import { COLUMN_SPECS } from './column-specs.ts'
import { COMBINE_SPECS } from './combine-specs.ts'
import { ROW_SPECS } from './row-specs.ts'
import type { TransformSpec } from './spec.ts'
import { TABLE_SPECS } from './table-specs.ts'

export const TRANSFORMS = { ...COLUMN_SPECS, ...ROW_SPECS, ...COMBINE_SPECS, ...TABLE_SPECS }

export type TransformOptions<Kind extends TransformKind> = z.output<(typeof TRANSFORMS)[Kind]['options']>

export function specOf(kind: TransformKind): TransformSpec {
  return TRANSFORMS[kind]
}
