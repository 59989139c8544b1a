import { listNames, PenstockError, say, type MappedField, type TableMapping } from '@penstock/core'
import { relationOf, type Unit } from '../plan/units.ts'
import { constantProblem, fieldPlans } from './field-plans.ts'
import { resolveFields } from './fields.ts'
import { Findings } from './findings.ts'
import { checkUpsertKey, resolveKeys } from './keys.ts'
import { checkPartitions } from './partitions.ts'
import { pairWarnings } from './warnings.ts'
import { valuesOf } from './draft.ts'
import { resolveCursor, checkCursor } from './cursor-field.ts'
import { design } from './new-table.ts'
import { checkWritable, checkApart } from './target-problems.ts'

/** Settings left under an old name may be what kept a column out of the target. */
function checkFormerNames({ name, formerNames, into: { node } }: Unit, findings: Findings): void {
  const hasSettings = (table: string): boolean => node.tables.some(({ source }) => source === table)
  const former = formerNames?.find(hasSettings)
  if (former === undefined || hasSettings(name)) return
  findings.problem(
    say(
      `The target has settings for "${former}", which now arrives as "${name}".`,
      `目标中保存了“${former}”的设置，但该表现在的名称是“${name}”。`,
    ),
    say(
      `Map "${name}" again, or change or remove those settings in the YAML.`,
      `请重新映射“${name}”，或在 YAML 中修改或删除原有设置。`,
    ),
  )
}

/** Works out how a table reaches its target, changing nothing. With `readOnly`, the target need not be writable. */
export async function mapTable(unit: Unit, timeZone: string, readOnly = false): Promise<TableMapping> {
  const { schema: source } = relationOf(unit)
  const { existing } = unit
  if (existing?.unreadable) throw PenstockError.from(existing.unwritable ?? existing.unreadable)
  const findings = new Findings()
  findings.notices.push(...(source.notes ?? []))
  findings.problems.push(...(unit.intake?.problems ?? []))
  checkFormerNames(unit, findings)
  const resolved = resolveFields(unit, source, findings)
  const draft = { unit, source, fields: resolved, keys: resolveKeys(unit, source, resolved, findings), findings }
  if (resolved.length === 0)
    findings.problem(say('No field is mapped.', '没有映射任何字段。'), say('Map at least one.', '请至少映射一个字段。'))
  const cursorField = resolveCursor(draft)?.target

  if (existing && !readOnly) checkWritable(existing, draft)
  const {
    schema: target,
    ddl,
    notices,
  } = existing ? { schema: existing, ddl: undefined, notices: [] } : await design(draft, cursorField)
  findings.notices.push(...notices)
  if (!existing && target.unwritable) findings.problems.push(target.unwritable)

  const fields = resolved.map((field): MappedField => {
    const from = valuesOf(field, source)
    const into = target.columns.find(({ name }) => name === field.target)!
    return { ...field, warnings: from ? pairWarnings(from, into, field.round === true, timeZone) : [] }
  })
  const exists = existing !== undefined
  const mapping = {
    source,
    target,
    exists,
    ddl,
    fields,
    keys: draft.keys,
    cursorField,
    notices: findings.notices,
    problems: findings.problems,
  }
  checkCursor(mapping, unit, findings)
  if (!readOnly) checkPartitions(mapping, unit, findings)
  checkApart(mapping, findings)
  checkUpsertKey(mapping, unit, findings)
  const plans = fieldPlans(mapping, unit.into.node.mode).fields
  findings.problems.push(...plans.flatMap((plan) => constantProblem(plan, timeZone) ?? []))
  const zeroed = plans.filter(({ nullsZeroDates }) => nullsZeroDates).map((plan) => plan.target.name)
  if (zeroed.length > 0 && !exists) {
    findings.notice(
      `Any all-zero date (0000-00-00) in ${listNames(zeroed)} becomes NULL.`,
      `字段 ${listNames(zeroed)} 中的全零日期（0000-00-00）会写为 NULL。`,
    )
  }
  return mapping
}
