import { rowsWhere, say, textColumn, type Column } from '@penstock/core'
import { madeColumn, originOf } from '../derive.ts'
import { compileCondition, type Compiled } from '../expression/compile.ts'
import { slotOperand } from '../expression/operands.ts'
import { RowDraft } from '../rows/draft.ts'
import { isTrue } from '../rows/frame.ts'
import { inputsOf, newSlot, type Op, type Slot, type SqlOp } from '../rows/ops.ts'
import type { Outputs, Planner, RowOutput, Step } from '../step.ts'

interface Rule extends Compiled {
  readonly message: string
}

/** The messages of the rules that the row breaks. NULL breaks a rule, and so does a condition that cannot be computed. */
function broken(rules: readonly Rule[], results: readonly Column[], row: number): string {
  return rules.flatMap(({ message }, i) => (isTrue(results[i]!, row) ? [] : message)).join('; ')
}

function keeping(rules: readonly Rule[], passing: boolean): Op[] {
  const operands = rules.map(({ op, message }) => slotOperand(op.output, message))
  const output = newSlot({ kind: 'boolean' }, true)
  const sql = `(${operands.map(({ name }) => name).join(' and ')}) is ${passing ? '' : 'not '}true`
  return [
    { kind: 'sql', sql, operands, output },
    { kind: 'keep', condition: output },
  ]
}

function rejecting(rules: readonly Rule[], results: readonly Slot[]): Op {
  return {
    kind: 'pick',
    // What the rules read is still at hand, to be shown with a rejected row.
    inputs: [...results, ...rules.flatMap(({ op }) => inputsOf(op))],
    outputs: [],
    pick(columns, { length, refuse }) {
      const own = columns.slice(0, rules.length)
      const rows = rowsWhere(length, (row) => {
        if (own.every((result) => isTrue(result, row))) return true
        const reason = broken(rules, own, row)
        refuse(row, say(`The row fails validation: ${reason}`, `该行未通过校验：${reason}`))
        return false
      })
      return [{ rows }]
    },
  }
}

function failedRows(step: Step<'validate'>, rules: readonly Rule[], checks: readonly SqlOp[]): RowOutput {
  const draft = new RowDraft(step)
  const slot = newSlot({ kind: 'text' })
  draft.ops.push(...checks, ...keeping(rules, false), {
    kind: 'code',
    inputs: checks.map(({ output }) => output),
    outputs: [slot],
    canFail: false,
    make: (results) => [
      textColumn(Array.from({ length: results[0]!.length }, (_, row) => broken(rules, results, row))),
    ],
  })
  const messages = Object.fromEntries(step.options.rules.map(({ message }, i) => [`rules.${i}.message`, message]))
  const from = rules.map(({ op, origin }) => madeColumn('', op.output.type, true, origin))
  draft.add(['errorColumn'], {
    column: madeColumn(step.options.errorColumn, slot.type, false, originOf(step, messages, from)),
    slot,
  })
  return draft.finish(() => ({ estimatedRows: undefined }))
}

export const validate: Planner<'validate'> = async (step): Promise<Outputs> => {
  const draft = new RowDraft(step)
  const rules: Rule[] = []
  for (const [i, { condition, message }] of step.options.rules.entries())
    rules.push({
      ...(await compileCondition(draft, ['rules', i, 'condition'], condition)),
      message: message || condition,
    })
  const checks = rules.map(({ op }): SqlOp => ({ ...op, onFailure: 'false' }))
  const isRouted = step.usedPorts.includes('failed')
  draft.ops.push(
    ...checks,
    ...(isRouted
      ? keeping(rules, true)
      : [
          rejecting(
            rules,
            checks.map(({ output }) => output),
          ),
        ]),
  )
  // A taken name is a fault only where the failing rows go somewhere.
  const failed = isRouted || !draft.has(step.options.errorColumn) ? failedRows(step, rules, checks) : undefined
  return { out: draft.finish(), ...(failed && { failed }) }
}
