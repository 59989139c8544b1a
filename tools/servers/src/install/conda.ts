import { run } from '../run.ts'
import { findProgram } from './debian.ts'
import { installOnce } from './once.ts'

/** Installs conda-forge packages into `installFolder(name)`. */
export function ensureCondaPackages(name: string, packages: readonly string[]): Promise<void> {
  return installOnce(name, async (folder) => {
    const names = packages.join(' ')
    if (!findProgram('micromamba')) throw new Error(`Not installed: ${names}. Put micromamba on PATH and try again.`)
    console.error(`Installing ${names}`)
    await run({
      file: 'micromamba',
      args: ['create', '-q', '-y', '-p', folder, '--override-channels', '-c', 'conda-forge', ...packages],
    })
  })
}
