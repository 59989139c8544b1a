import { randomUUID } from 'node:crypto'
import { run, type Server } from '@penstock/servers'

export type Rows = (string | null)[][]

/** Runs statements through the server's own client, stopping at the first error, and gives the rows of them all. */
export function runSql(server: Server, database: string | undefined, text: string): Promise<Rows> {
  return (server.kind.scheme === 'mysql' ? runMysql : runPsql)(server, database, text)
}

const XML_ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"' }

/** XML is the client's only format that tells NULL from the word. It prints a NUL in text as a space. */
async function runMysql(server: Server, database: string | undefined, input: string): Promise<Rows> {
  const xml = await run(server.client(database, ['--xml', '--binary-as-hex']), { input })
  return xml
    .split('<row>')
    .slice(1)
    .map((row) =>
      Array.from(
        row.matchAll(/<field name="[^"]*"(?: xsi:nil="true" \/>|>([^<]*)<\/field>)/g),
        ([, value]) => value?.replace(/&\w+;/g, (entity) => XML_ENTITIES[entity]!) ?? null,
      ),
    )
}

async function runPsql(server: Server, database: string | undefined, input: string): Promise<Rows> {
  const nullMarker = randomUUID()
  const csv = await run(server.client(database, ['--csv', '--tuples-only', `--pset=null=${nullMarker}`]), { input })
  const rows: Rows = []
  let row: Rows[number] = []
  for (const [, quoted, bare, end] of csv.matchAll(/(?:"([^"]*(?:""[^"]*)*)"|([^,\n]*))([,\n])/gy)) {
    row.push(bare === nullMarker ? null : (bare ?? quoted!.replaceAll('""', '"')))
    if (end === '\n') {
      rows.push(row)
      row = []
    }
  }
  return rows
}
