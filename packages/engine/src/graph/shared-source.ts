// Sources for tables that several targets take.
import type { Batch, DeviceHead, InventoryEntry, OpenRelation, ReadRequest, Source } from '@penstock/core'
import { Spool } from './spool.ts'

/** The source with some of its methods replaced. It has the optional ones only if the source does. */
export function overriding(source: Source, own: Partial<Source>): Source {
  return new Proxy(source, {
    get(_, name: keyof Source): unknown {
      const member: unknown = Object.hasOwn(own, name) ? own[name] : source[name]
      return typeof member === 'function' ? member.bind(source) : member
    },
  })
}

export const WHOLE: OpenRelation = { splits: [{}], stable: false, close: async () => {} }

/** Asks for the greatest rows, and not for the rows to load. */
export const isProbe = ({ descendingBy }: ReadRequest): boolean => descendingBy !== undefined

/** An answer that has failed is asked for again. */
function remembering<Answer>(): (question: unknown, ask: () => Promise<Answer>) => Promise<Answer> {
  const answers = new Map<string, Promise<Answer>>()
  return (question, ask) => {
    const key = JSON.stringify(question)
    const answer = answers.get(key) ?? ask()
    answers.set(key, answer)
    answer.catch(() => answers.delete(key))
    return answer
  }
}

/**
 * A bound, or the version of a file, must be noted before the rows are read. Where targets share the rows, they must
 * share the first such note too.
 */
export function withOneBound(source: Source): Source {
  const now = remembering<Awaited<ReturnType<Source['now']>>>()
  const probes = remembering<Batch[]>()
  const heads = remembering<DeviceHead[]>()
  const files = remembering<InventoryEntry[]>()
  return overriding(source, {
    now: () => now(null, () => source.now()),
    async *read(request) {
      const { columns, where, limit } = request
      yield* isProbe(request)
        ? await probes([columns, where, limit], () => Array.fromAsync(source.read(request)))
        : source.read(request)
    },
    ...(source.latestByDevice && {
      latestByDevice: (relation, through) => heads([through], () => source.latestByDevice!(relation, through)),
    }),
    ...(source.inventory && { inventory: (relation) => files(null, () => source.inventory!(relation)) }),
  })
}

export interface SharedSource {
  readonly source: Source
  /** Frees the disk. A later read starts afresh. */
  close(): Promise<void>
}

/** Reads the table once, in one piece and with these columns, for all who want the same rows of it. */
export function shared(source: Source, columns: readonly string[]): SharedSource {
  const spools = new Map<string, Spool>()
  async function* read(request: ReadRequest): AsyncGenerator<Batch> {
    if (isProbe(request)) return yield* source.read(request)
    const { relation, where = [] } = request
    const key = JSON.stringify([where, relation.onlyFiles])
    // One that is spent closes as its last reader leaves.
    if (spools.get(key)?.isSpent !== false) spools.set(key, new Spool(source.read({ relation, columns, where })))
    const places = request.columns.map((name) => columns.indexOf(name))
    for await (const batch of spools.get(key)!.read())
      yield { ...batch, columns: places.map((place) => batch.columns[place]!) }
  }
  return {
    source: overriding(source, { open: async () => WHOLE, read }),
    async close() {
      await Promise.all([...spools.values()].map((spool) => spool.close()))
    },
  }
}
