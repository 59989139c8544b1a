import {
  MAX_SAMPLES_PER_KIND,
  PenstockError,
  rowTexts,
  say,
  takeRows,
  type Batch,
  type Difference,
  type DifferenceKind,
  type TableMapping,
  type TaskWriter,
  type Verification,
} from '@penstock/core'
import type { Comparison } from '../compare/comparison.ts'
import type { Kept } from '../compare/pass.ts'
import { positionAt } from '../incremental/position.ts'
import { pickRows, type ComparedRows, type Rows, type TaskRows } from '../run/task-rows.ts'

const MOST_SAMPLE_CHARACTERS = 200

export interface VerifyOptions {
  readonly comparison: Comparison
  readonly kept: Kept
  readonly deleteExtras: boolean
  /** Rows whose cursor is beyond this have simply not been synced yet. */
  readonly syncedThrough?: { readonly field: number; readonly position: bigint }
}

function extrasUnknown(): PenstockError {
  return new PenstockError(
    'invalid',
    say(
      'A step rejects some source rows, so the rows that seem extra may be theirs. None was deleted.',
      '有些源数据行被转换步骤拒绝，看似多余的行可能正是它们，因此没有删除任何行。',
    ),
    say(
      'Correct those rows or filter them out first, or repair without deleting.',
      '请先修正或过滤掉这些行，或在修复时不删除多余行。',
    ),
  )
}

/** Counts and samples one table's differences. */
export class Verifier {
  private readonly counts = {
    sourceRows: 0,
    targetRows: 0,
    missing: 0,
    different: 0,
    extra: 0,
    unfit: 0,
    history: 0,
    pending: 0,
    deleted: 0,
  }
  private readonly samples: Difference[] = []
  private readonly options: VerifyOptions
  private readonly columns: readonly string[]

  constructor({ fields }: TableMapping, options: VerifyOptions) {
    this.options = options
    this.columns = options.comparison.fields.map((field) => fields[field]!.target)
  }

  result(repaired: number): Verification {
    return { ...this.counts, repaired, samples: this.samples }
  }

  countUnfit(): void {
    this.counts.unfit++
  }

  /** Yields the rows that a repair would write. Given a writer, it also has extras deleted, if that was asked for. */
  async *compare(reader: TaskRows, writer?: TaskWriter): AsyncGenerator<Rows> {
    const { counts, options } = this
    const differ = reader.differ(options.comparison)
    for await (const finding of differ.all(options.kept)) {
      if (finding.kind === 'lacking') {
        const faults = (['missing', 'different'] as const).flatMap((kind) =>
          this.lacking(kind, finding.rows, finding[kind]),
        )
        yield pickRows(
          finding.rows,
          faults.sort((a, b) => a - b),
        )
        continue
      }
      const { batch, extra, counterparts, history } = finding
      counts.history += history
      counts.extra += extra.length
      this.sample('extra', batch, extra)
      this.completeSamples(batch, counterparts)
      if (!writer || !options.deleteExtras || extra.length === 0) continue
      if (reader.hasFailures) throw extrasUnknown()
      await writer.remove(this.columns, takeRows(batch, extra))
      counts.deleted += extra.length
    }
    counts.sourceRows = reader.read
    counts.targetRows = differ.targetRows
  }

  private lacking(kind: 'missing' | 'different', { batch, compared }: ComparedRows, rows: readonly number[]): number[] {
    const { syncedThrough: synced } = this.options
    const faults = rows.filter(
      (row) => !synced || (positionAt(batch.columns[synced.field]!, row) ?? synced.position) <= synced.position,
    )
    this.counts.pending += rows.length - faults.length
    this.counts[kind] += faults.length
    this.sample(kind, compared, faults)
    return faults
  }

  private sample(kind: DifferenceKind, batch: Batch, rows: readonly number[]): void {
    const room = MAX_SAMPLES_PER_KIND - this.samples.filter((sample) => sample.kind === kind).length
    for (const { key, values } of this.describe(batch, rows.slice(0, room))) {
      this.samples.push(kind === 'extra' ? { kind, key, target: values } : { kind, key, source: values })
    }
  }

  /** Puts the target's row beside each sampled source row that differs from it. */
  private completeSamples(batch: Batch, counterparts: readonly number[]): void {
    const isWaiting = ({ kind, target }: Difference): boolean => kind === 'different' && !target
    if (!this.samples.some(isWaiting)) return
    for (const { key, values } of this.describe(batch, counterparts)) {
      const place = this.samples.findIndex((sample) => isWaiting(sample) && sample.key === key)
      if (place >= 0) this.samples[place] = { ...this.samples[place]!, target: values }
    }
  }

  private describe(batch: Batch, rows: readonly number[]): { key: string; values: Record<string, string | null> }[] {
    const cut = (text: string | null): string | null =>
      text && text.length > MOST_SAMPLE_CHARACTERS ? `${text.slice(0, MOST_SAMPLE_CHARACTERS).toWellFormed()}…` : text
    return rowTexts(batch, rows).map((texts) => ({
      key: this.options.comparison.match.keys
        .map((place) => `${this.columns[place]}=${cut(texts[place] ?? null)}`)
        .join(', '),
      values: Object.fromEntries(this.columns.map((name, place) => [name, cut(texts[place] ?? null)])),
    }))
  }
}
