import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { cp, rename, rm } from 'node:fs/promises'

const APP = 'apps/web'
const TARGET = 'dist/web'
const STAGING = `${TARGET}.part`

const { status } = spawnSync('npm', ['run', '--silent', 'build', '-w', APP], {
  stdio: 'inherit',
  env: { ...process.env, NODE_ENV: 'production', NEXT_TELEMETRY_DISABLED: '1' },
})
if (status !== 0) process.exit(1)

await rm(STAGING, { recursive: true, force: true })
await cp(`${APP}/.next/standalone`, STAGING, {
  recursive: true,
  // Next links some packages by paths that only hold where it built them.
  dereference: true,
  // Only image optimisation needs sharp, and the studio uses none.
  filter: (path) => !/node_modules\/(sharp|@img)$/.test(path),
})
// Next leaves these out of the standalone folder.
for (const folder of [`${APP}/.next/static`, `${APP}/public`].filter((path) => existsSync(path))) {
  await cp(folder, `${STAGING}/${folder}`, { recursive: true })
}
await rm(TARGET, { recursive: true, force: true })
await rename(STAGING, TARGET)
