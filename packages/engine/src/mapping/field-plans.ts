import { isDated, isExact, say, type Problem, type TableMapping, type WriteMode } from '@penstock/core'
import { Conformer, type FieldPlan } from '../conform/conformer.ts'
import { misfitReason } from '../conform/reasons.ts'

export interface FieldPlans {
  /** The source columns to read: those that are mapped, and the key, which names a rejected row. */
  readonly sourceColumns: readonly string[]
  readonly fields: readonly FieldPlan[]
}

export function fieldPlans({ source, target, exists, fields, keys }: TableMapping, mode: WriteMode): FieldPlans {
  const sourceColumns = [...new Set([...fields.flatMap((field) => field.source ?? []), ...source.primaryKey])]
  // A source batch needs one column, even where every field is a constant.
  if (sourceColumns.length === 0) sourceColumns.push(...source.columns.slice(0, 1).map(({ name }) => name))
  return {
    sourceColumns,
    fields: fields.map((field) => {
      const from = source.columns.find(({ name }) => name === field.source)
      const into = target.columns.find(({ name }) => name === field.target)!
      // NULL equals nothing, so upsert would add such a row again on every run.
      // The exception is a primary key that holds NULL like any other value, as a device's tag does.
      const takesNull = into.nullable && target.primaryKey.includes(into.name)
      const isKey = keys.includes(into.name) && (mode === 'upsert' || !exists) && !takesNull
      const losesZeroDates =
        from?.limits?.outliers?.includes('invalid-date') &&
        isDated(into.type) &&
        !into.limits?.outliers?.includes('invalid-date')
      const isAsItComes = !field.round && !field.type && !field.datePart
      // An earlier file's values may be all that made the target a number.
      const isCodeAtRisk = source.files
        ? isExact(into.type) || into.type.kind === 'numeric' || into.type.kind === 'float'
        : into.limits?.numberByLook
      return {
        ...(isCodeAtRisk && from?.type.kind === 'text' && isAsItComes && { keepsZeros: true }),
        target: into,
        sourceIndex: from && sourceColumns.indexOf(from.name),
        constant: field.constant,
        datePart: field.datePart,
        round: field.round === true,
        required: !into.nullable || isKey,
        nullsZeroDates: losesZeroDates === true && !isKey && (into.nullable || !exists),
      }
    }),
  }
}

export function constantProblem(field: FieldPlan, timeZone: string): Problem | undefined {
  if (field.sourceIndex !== undefined) return undefined
  const fault = new Conformer([field], timeZone).conform({ length: 1, columns: [] }).faults.get(0)
  if (!fault) return undefined
  const { en, zh } = misfitReason(fault.why, field.constant, field.target)
  const { name } = field.target
  return {
    code: 'invalid',
    message: say(`The constant for "${name}" does not fit: ${en}`, `字段“${name}”的常量不符合要求：${zh}`),
    remedy: say('Change the constant.', '请修改该常量。'),
  }
}
