import { PenstockError, say, specOf, TimeZone, transformProblems, type Batch, type TransformKind } from '@penstock/core'
import { openDuck, type Duck } from '@penstock/duckdb'
import type { Application, Derived, ReadHost, Table, Transformer, TransformerSettings } from './contract.ts'
import { isMade, planOf, type Made } from './made.ts'
import { PLANNERS } from './planners.ts'
import { readChain } from './rows/run.ts'
import type { Planner, Reading, Step } from './step.ts'

class DuckTransformer implements Transformer {
  private readonly settings: TransformerSettings
  private readonly zone: TimeZone
  private readonly now: number
  private opened: Promise<Duck> | undefined

  constructor(settings: TransformerSettings) {
    this.settings = settings
    this.now = settings.now ?? Date.now()
    this.zone = new TimeZone(settings.timeZone)
  }

  private readonly duck = (): Promise<Duck> => (this.opened ??= openDuck(this.settings))

  async apply(application: Application): Promise<Readonly<Record<string, Derived>>> {
    const { node } = application
    const [problem] = transformProblems(node)
    if (problem) throw PenstockError.from(problem)
    const options = specOf(node.transform).options.parse(node.options ?? {}) as Step['options']
    const planner = PLANNERS[node.transform as keyof typeof PLANNERS] as Planner<TransformKind>
    const outputs = await planner({ ...application, options, zone: this.zone, now: this.now, duck: this.duck })
    const inputs = application.inputs.map(({ table }) => table)
    return Object.fromEntries(
      Object.entries(outputs).map(([port, output]): [string, Made] => {
        const { schema, carried } = output
        return [port, { schema, carried, node: node.id, port, inputs, rowWise: 'plan' in output, output }]
      }),
    )
  }

  async *read(table: Derived, columns: readonly string[], host: ReadHost): AsyncGenerator<Batch> {
    try {
      yield* this.make(table as Made, columns, host, true)
    } catch (error) {
      if (!host.signal.aborted) throw error
      throw new PenstockError('stopped', say('The run was stopped.', '运行已停止。'))
    }
  }

  async close(): Promise<void> {
    const duck = await this.opened?.catch(() => undefined)
    await duck?.close()
  }

  private rowsOf(table: Table, columns: readonly string[], host: ReadHost, isFirst: boolean): AsyncIterable<Batch> {
    const isOurs = isMade(table) && !host.supplies(table)
    return isOurs ? this.make(table, columns, host, isFirst) : host.rowsOf(table, columns, isFirst)
  }

  private async *make(
    table: Made,
    columns: readonly string[],
    host: ReadHost,
    isFirst: boolean,
  ): AsyncGenerator<Batch> {
    if ('plan' in table.output) {
      const chain = [table]
      let base = table.inputs[0]!
      for (; isMade(base) && planOf(base) && !host.supplies(base); base = base.inputs[0]!) chain.unshift(base)
      yield* readChain(chain, columns, (asked) => this.rowsOf(base, asked, host, isFirst), host, this.duck)
      return
    }
    const reading: Reading = {
      rowsOf: (input, asked) => this.rowsOf(table.inputs[input]!, asked, host, isFirst && input === 0),
      fail: (failure) => host.fail(failure),
      nulled: (column, count) => host.nulled?.(table.node, column, count),
      signal: host.signal,
    }
    for await (const batch of table.output.read(columns, reading)) {
      host.signal.throwIfAborted()
      if (batch.length === 0) continue
      host.count(table, batch.length)
      yield batch
    }
  }
}

export function createTransformer(settings: TransformerSettings): Transformer {
  return new DuckTransformer(settings)
}
