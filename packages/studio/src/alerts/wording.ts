import { say, type AlertEvent, type Localized, type Problem, type TableReport } from '@penstock/core'

const MAX_DETAIL_LENGTH = 4_000
const TABLES_NAMED = 5

export interface AlertText {
  readonly title: Localized
  readonly detail: Localized
}

const TITLES: Record<AlertEvent, (job: string) => Localized> = {
  failure: (job) => say(`Job "${job}" failed`, `作业“${job}”运行失败`),
  timeout: (job) => say(`Job "${job}" has outlasted its timeout`, `作业“${job}”运行超时`),
  recovery: (job) => say(`Job "${job}" has recovered`, `作业“${job}”已恢复`),
  'schema-change': (job) => say(`Job "${job}" found a schema change`, `作业“${job}”发现结构变更`),
  late: (job) => say(`Job "${job}" is late`, `作业“${job}”未按时成功`),
}

export const TEST_TEXT: AlertText = {
  title: say('A test alert from Penstock', '来自 Penstock 的测试告警'),
  detail: say('This channel works.', '此告警渠道可以正常使用。'),
}

export function alertText(event: AlertEvent, jobName: string, lines: readonly Localized[]): AlertText {
  const join = (locale: keyof Localized): string =>
    lines
      .map((line) => line[locale])
      .join('\n')
      .slice(0, MAX_DETAIL_LENGTH)
      .toWellFormed()
  return { title: TITLES[event](jobName), detail: say(join('en'), join('zh')) }
}

export function problemLines({ message, remedy }: Problem): Localized[] {
  return remedy ? [message, remedy] : [message]
}

/** A line for each thing to say of a table, for the first few. */
export function tableLines(
  tables: readonly TableReport[],
  of: (table: TableReport) => readonly Localized[],
): Localized[] {
  const lines = tables.flatMap((table) =>
    of(table).map(({ en, zh }) => say(`${table.name}: ${en}`, `${table.name}：${zh}`)),
  )
  const more = lines.length - TABLES_NAMED
  return more > 0 ? [...lines.slice(0, TABLES_NAMED), say(`And ${more} more.`, `另有 ${more} 项。`)] : lines
}
