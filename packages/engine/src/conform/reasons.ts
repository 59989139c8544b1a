import { say, type Localized, type Misfit } from '@penstock/core'

export { misfitReason, shortText } from '@penstock/core'

export function misfitRemedy(why: Misfit): Localized {
  if (why === 'reads-as-null') {
    return say(
      'Turn on "Round to fit" for this field (--round, or round: true in a job file) to store it as NULL, or correct the value.',
      '请为该字段开启“允许舍入”（--round，或作业文件中的 round: true）以将其存为 NULL，或修正该值。',
    )
  }
  if (why === 'leading-zeros') {
    return say(
      'Recreate the target, so that the column is text, or turn on "Round to fit" for this field (--round, or round: true in a job file).',
      '请重建目标表，使该字段成为文本，或为该字段开启“允许舍入”（--round，或作业文件中的 round: true）。',
    )
  }
  if (why === 'needs-rounding' || why === 'long-json-number') {
    return say(
      'Widen the target column, turn on "Round to fit" for this field (--round, or round: true in a job file), or raise the error limit.',
      '请放宽目标字段的类型、为该字段开启“允许舍入”（--round，或作业文件中的 round: true），或提高错误行数上限。',
    )
  }
  return say(
    'Correct the value, give the target column a type that holds it, or raise the error limit to set such rows aside.',
    '请修正该值、把目标字段改为能容纳它的类型，或提高错误行数上限以跳过这些行。',
  )
}
