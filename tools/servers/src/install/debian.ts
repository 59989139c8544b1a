import which from 'which'
import { exclusively, isRoot } from '../folders.ts'
import { run } from '../run.ts'

/** Looks in the system folders too, which an ordinary user's PATH leaves out. */
export function findProgram(name: string): string | undefined {
  return which.sync(name, { nothrow: true, path: `${process.env.PATH}:/usr/sbin:/usr/local/sbin` }) ?? undefined
}

/** Installs Debian packages unless `isPresent`. Only root can; anyone else is told what to run. */
export async function ensurePackages(packages: readonly string[], isPresent: () => boolean): Promise<void> {
  if (isPresent()) return
  const names = packages.join(' ')
  if (!findProgram('apt-get')) throw new Error(`Not installed: ${names}. Install your system's equivalent.`)
  if (!isRoot) throw new Error(`Not installed: ${names}. Run: sudo apt-get install ${names}`)
  await exclusively('apt', async () => {
    if (isPresent()) return
    console.error(`Installing ${names}`)
    await apt('update')
    await apt('install', '--yes', '--no-install-recommends', ...packages)
    if (!isPresent()) throw new Error(`Installed ${names}, but the files expected of it are missing.`)
  })
}

export function ensurePrograms(packages: readonly string[], programs: readonly string[]): Promise<void> {
  return ensurePackages(packages, () => programs.every((program) => findProgram(program)))
}

async function apt(...args: string[]): Promise<void> {
  await run({
    file: 'apt-get',
    args: ['-q', '-o', 'DPkg::Lock::Timeout=300', ...args],
    env: { DEBIAN_FRONTEND: 'noninteractive' },
  })
}
