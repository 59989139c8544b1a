import { parseColumn, PenstockError, say, textColumn, TimeZone } from '@penstock/core'
import type { Column, Endpoint, LogicalType, SampleMailing } from '@penstock/core'

/** A preview cuts long values short, which may leave them no longer of their type. */
function columnOf(texts: readonly (string | null)[], type: LogicalType, zone: TimeZone): Column {
  let fits = true
  const column = parseColumn(texts, type, { zone, round: false, misfit: () => (fits = false) })
  return fits ? column : textColumn(texts)
}

/** Sends the first message that the sample makes, and gives its number of rows. */
export async function sendSample({ sink }: Endpoint, { rows, ...mailing }: SampleMailing): Promise<{ rows: number }> {
  if (!sink?.messenger)
    throw new PenstockError('invalid', say('This connection takes no messages.', '此数据源不接收消息。'))
  const zone = new TimeZone(mailing.timeZone)
  const columns = mailing.columns.map(({ type }, i) =>
    columnOf(
      rows.map((row) => row[i] ?? null),
      type,
      zone,
    ),
  )
  const typed = mailing.columns.map(({ name }, i) => ({ name, type: columns[i]!.type }))
  const [message] = sink.messenger({ ...mailing, columns: typed }).pack({ length: rows.length, columns })
  await message?.send()
  return { rows: message?.rows ?? 0 }
}
