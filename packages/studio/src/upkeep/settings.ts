// The settings that users change in the studio. Those of the installation come from the environment.
import type { Parsed, Retention, StudioSettings } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'

const RETENTION = 'retention'
const STUDIO_URL = 'studio-url'
const DEFAULT_RETENTION: Retention = { runs: 180, logs: 30, rejectedRows: 90 }

export async function getSettings(db: Queries): Promise<StudioSettings> {
  const rows = await db.setting.findMany({ where: { key: { in: [RETENTION, STUDIO_URL] } } })
  const stored = new Map(rows.map(({ key, value }) => [key, value]))
  const retention = stored.get(RETENTION)
  return {
    retention: retention ? (JSON.parse(retention) as Retention) : DEFAULT_RETENTION,
    studioUrl: stored.get(STUDIO_URL) ?? null,
  }
}

export async function updateSettings(
  db: Queries,
  { retention, studioUrl }: Parsed<'updateSettings', 'body'>,
): Promise<StudioSettings> {
  const changes = { [RETENTION]: retention && JSON.stringify(retention), [STUDIO_URL]: studioUrl?.replace(/\/+$/, '') }
  for (const [key, value] of Object.entries(changes)) {
    if (value) await db.setting.upsert({ where: { key }, create: { key, value }, update: { value } })
  }
  return getSettings(db)
}

/** Workers cannot know where people open the studio, so it is learnt from one who does. */
export async function suggestStudioUrl(db: Queries, value: string): Promise<void> {
  await db.setting.createMany({ data: { key: STUDIO_URL, value }, skipDuplicates: true })
}
