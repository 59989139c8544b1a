import { globSync } from 'node:fs'
import { join } from 'node:path'
import { run } from '../run.ts'
import { ensurePackages } from './debian.ts'
import { installFolder, installOnce } from './once.ts'

/** Installs exact versions of PyPI packages into an environment of their own, and gives its interpreter. */
export async function ensurePython(versions: Readonly<Record<string, string>>): Promise<string> {
  const pins = Object.entries(versions)
  const name = ['python', ...pins.flat()].join('-')
  const python = join(installFolder(name), 'bin', 'python')
  await installOnce(name, async (folder) => {
    // Debian's Python makes no environment without a further package.
    await run({ file: 'python3', args: ['-c', 'import ensurepip'] }).catch(() =>
      ensurePackages(['python3-venv'], () => globSync('/usr/lib/python3*/ensurepip').length > 0),
    )
    const packages = pins.map((pin) => pin.join('=='))
    console.error(`Installing ${packages.join(' ')}`)
    await run({ file: 'python3', args: ['-m', 'venv', folder] })
    await run({ file: python, args: ['-m', 'pip', 'install', '--quiet', '--only-binary=:all:', ...packages] })
  })
  return python
}
