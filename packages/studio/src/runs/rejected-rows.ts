import type { RejectedRow } from '@penstock/core'
import type { Output, Parsed } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import { storableText } from '../database/text.ts'
import type { Studio } from '../studio.ts'
import { requireRun } from './read.ts'

const ROWS_PER_READ = 500

export async function listRejectedRows(
  { db }: Studio,
  runId: string,
  { table, offset, limit }: Parsed<'listRejectedRows', 'query'>,
): Promise<Output<'listRejectedRows'>> {
  await requireRun(db, runId)
  const where = { runId, table: table && storableText(table) }
  const [rows, total] = await Promise.all([
    db.rejectedRow.findMany({ where, orderBy: { id: 'asc' }, skip: offset, take: limit }),
    db.rejectedRow.count({ where }),
  ])
  return { rows: rows.map(({ row }) => JSON.parse(row) as RejectedRow), total }
}

async function* lines(db: Queries, runId: string): AsyncGenerator<Uint8Array> {
  for (let after: bigint | undefined = 0n; after !== undefined;) {
    const rows: { id: bigint; row: string }[] = await db.rejectedRow.findMany({
      where: { runId, id: { gt: after } },
      orderBy: { id: 'asc' },
      take: ROWS_PER_READ,
    })
    if (rows.length > 0) yield Buffer.from(rows.map(({ row }) => `${row}\n`).join(''))
    after = rows.at(-1)?.id
  }
}

export async function downloadRejectedRows({ db }: Studio, runId: string): Promise<Response> {
  await requireRun(db, runId)
  const source = lines(db, runId)
  const body = new ReadableStream<Uint8Array>({
    async pull(stream) {
      const next = await source.next()
      if (next.done) stream.close()
      else stream.enqueue(next.value)
    },
  })
  return new Response(body, {
    headers: {
      'content-type': 'application/jsonl; charset=utf-8',
      'content-disposition': `attachment; filename="rejected-${encodeURIComponent(runId)}.jsonl"`,
      'cache-control': 'no-store',
    },
  })
}
