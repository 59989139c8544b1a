import { existsSync } from 'node:fs'
import { ensurePackages, ensurePrograms, reasonOf } from '@penstock/servers'

/** Makes sure of `chromium` on PATH. Chinese fonts only affect what screenshots show, so their absence is a warning. */
export async function ensureBrowser(): Promise<void> {
  await ensurePrograms(['chromium'], ['chromium'])
  await ensurePackages(['fonts-noto-cjk'], () =>
    existsSync('/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc'),
  ).catch((error: unknown) => console.error(reasonOf(error)))
}
