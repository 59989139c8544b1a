import { existsSync } from 'node:fs'
import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { exclusively, SERVERS_FOLDER } from '../folders.ts'

export function installFolder(name: string): string {
  return join(SERVERS_FOLDER, 'installed', name)
}

/** Has `build` make `installFolder(name)`, once on this machine. An interrupted build starts over. */
export async function installOnce(name: string, build: (folder: string) => Promise<void>): Promise<void> {
  const folder = installFolder(name)
  const marker = join(folder, '.complete')
  if (existsSync(marker)) return
  await exclusively(`install-${name}`, async () => {
    if (existsSync(marker)) return
    await rm(folder, { recursive: true, force: true })
    await build(folder)
    await writeFile(marker, '')
  })
}
