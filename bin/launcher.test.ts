import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cp, mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { commandLine } from '@penstock/servers'

const COMMAND = `
const [command] = process.argv.slice(2)
if (command === 'wait') {
  process.once('SIGINT', () => {
    console.log('stopping')
    setTimeout(() => process.exit(7), 1000)
  })
  setTimeout(() => {}, 60_000)
  console.log(process.pid)
} else {
  console.log(JSON.stringify({ args: process.argv.slice(2), root: process.env.PENSTOCK_ROOT }))
  process.exitCode = command === 'fail' ? 2 : 0
}`

/** A fresh clone with the real launcher, whose install and builds only note that they ran. */
async function clone() {
  const root = await mkdtemp(join(tmpdir(), 'penstock-launcher-'))
  onTestFinished(() => rm(root, { recursive: true, force: true }))
  const write = async (path: string, text: string) => {
    await mkdir(dirname(join(root, path)), { recursive: true })
    await writeFile(join(root, path), text, { mode: 0o755 })
  }
  const builder = (name: string, script: string) =>
    `import { execSync } from 'node:child_process'
     execSync('echo ${name} | tee -a steps; ${script}', { stdio: 'inherit' })`
  await cp(import.meta.dirname, join(root, 'bin'), { recursive: true })
  await write('package.json', '{"type":"module"}')
  await write('package-lock.json', '{}')
  await write('apps/cli/main.js', COMMAND)
  await write('packages/connectors/src/manifests.ts', '')
  await write('packages/formats/src/options.ts', '')
  await write('tools/build/bundle-cli.ts', builder('cli', 'cp apps/cli/main.js dist/'))
  await write('tools/build/build-web.ts', builder('web', 'install -D /dev/null dist/web/apps/web/server.js'))
  await write(
    'fake/npm',
    `#!/bin/sh
     echo "npm $1" | tee -a steps
     [ -z "$HANG" ] || { echo "hanging $$"; exec sleep 60; }
     mkdir -p packages/studio/src/generated; [ "$1" = run ] || touch node_modules/.package-lock.json`,
  )
  await write('node-20.cjs', "Object.defineProperty(process.versions, 'node', { value: '20.19.0' })")
  await mkdir(join(root, 'node_modules/.bin'), { recursive: true })
  await symlink(process.execPath, join(root, 'node_modules/.bin/node'))

  function launch(args: string[], env = {}) {
    const child = spawn(process.execPath, ['-r', join(root, 'node-20.cjs'), join(root, 'bin/penstock.js'), ...args], {
      env: { ...process.env, PATH: `${root}/fake:${process.env.PATH}`, ...env },
      detached: true,
    })
    onTestFinished(() => void child.kill('SIGKILL'))
    const output = { stdout: '', stderr: '' }
    child.stdout.on('data', (data) => (output.stdout += data))
    child.stderr.on('data', (data) => (output.stderr += data))
    const ended = once(child, 'close').then(([code, signal]) => ({ code, signal, ...output }))
    return { child, output, ended }
  }

  /** The steps run since the last call. */
  async function steps() {
    const text = await readFile(join(root, 'steps'), 'utf8')
    await write('steps', '')
    return text.split('\n').filter(Boolean)
  }
  return { root, write, launch, steps }
}

describe('the launcher', () => {
  test('installs and builds once for launches that race, and keeps standard output for the command', async () => {
    const { root, launch, steps } = await clone()
    for (const { code, stdout } of await Promise.all([1, 2, 3].map(() => launch(['sync', 'a b']).ended))) {
      expect({ code, ...JSON.parse(stdout) }).toEqual({ code: 0, args: ['sync', 'a b'], root })
    }
    expect(await steps()).toEqual(['npm ci', 'npm run', 'cli'])
    expect(await launch(['fail']).ended).toMatchObject({ code: 2, stderr: '' })
  })

  test('rebuilds only what is stale, and the web app only for start', async () => {
    const { write, launch, steps } = await clone()
    const stepsOf = (...args: string[]) => launch(args).ended.then(steps)
    expect(await stepsOf('start', '--help')).toEqual(['npm ci', 'npm run', 'cli'])
    expect(await stepsOf('start')).toEqual(['web'])
    await write('packages/connectors/src/mysql/source.ts', '')
    expect(await stepsOf('start')).toEqual(['cli'])
    await write('apps/web/app/page.tsx', '')
    await write('packages/core/src/types.test.ts', '')
    expect(await stepsOf('sync')).toEqual([])
    expect(await stepsOf('start')).toEqual(['web'])
    await write('package-lock.json', '{ }')
    expect(await stepsOf('sync')).toEqual(['npm install', 'npm run', 'cli'])
  })

  test('does not run an old bundle when the build fails', async () => {
    const { write, launch } = await clone()
    await launch(['sync']).ended
    await write('tools/build/bundle-cli.ts', 'process.exit(1)')
    expect(await launch(['sync']).ended).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('could not be built'),
    })
  })

  test.for([
    ['the whole job, as a terminal does', -1],
    ['the launcher alone', 1],
  ] as const)('stops the command once when Ctrl-C reaches %s', async ([, sign]) => {
    const { child, output, ended } = (await clone()).launch(['wait'])
    await expect.poll(() => output.stdout).toMatch(/\d\n/)
    process.kill(sign * child.pid!, 'SIGINT')
    await expect.poll(() => output.stdout, { interval: 1 }).toContain('stopping')
    // As npm does, a moment later.
    child.kill('SIGINT')
    expect(await ended).toMatchObject({ code: 7, stdout: expect.stringMatching(/^\d+\nstopping\n$/) })
  })

  test('takes the command with it when killed', async () => {
    const { child, output } = (await clone()).launch(['wait'])
    await expect.poll(() => output.stdout).toMatch(/\d\n/)
    const pid = Number(output.stdout)
    expect(pid).not.toBe(child.pid)
    child.kill('SIGKILL')
    await expect.poll(() => commandLine(pid)).toBe('')
  })

  test.for(['SIGINT', 'SIGKILL'] as const)('leaves no install running after %s, and recovers', async (signal) => {
    const { launch } = await clone()
    const { child, output, ended } = launch(['sync'], { HANG: '1' })
    await expect.poll(() => output.stderr).toMatch(/hanging \d+\n/)
    child.kill(signal)
    await expect.poll(() => commandLine(Number(/hanging (\d+)/.exec(output.stderr)![1]))).toBe('')
    expect(await ended).toMatchObject({ signal })
    expect(await launch(['sync']).ended).toMatchObject({ code: 0 })
  })
})
