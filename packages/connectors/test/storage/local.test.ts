import { execFileSync } from 'node:child_process'
import { chmod, symlink } from 'node:fs/promises'
import { resolve } from 'node:path'
import { describe, expect, test } from 'vitest'
import { confine } from '../../src/storage/confine.ts'
import { LocalStorage } from '../../src/storage/local.ts'
import { problem, problemOf, scratchStorage, whole, write } from './support.ts'

const NOBODY = 65534

/** Two roots, the second inside the folder that the first denies. */
async function confined() {
  const { folder, stop, at } = await scratchStorage('local')
  const files = ['outside/f', 'root-2/f', 'root/f', 'root/app/data/files/f', 'root/app/data/key']
  for (const name of files) await folder.put(name, name)
  const links = {
    'root/inside': 'f',
    'root/out': '../outside',
    'root/out-file': at('outside/f'),
    'root/chain': 'out',
    'root/dangling': '../outside/new',
    'root/to-key': 'app/data/key',
    'root/loop': 'loop',
    'root/app/up': '..',
    'outside/in': '../root/f',
    alias: 'root',
  }
  for (const [name, target] of Object.entries(links)) await symlink(target, at(name))
  const fileAccess = { roots: [at('alias'), at('root/app/data/files')], denied: [at('alias/app/data')] }
  return { folder, at, files, fileAccess, storage: new LocalStorage({ signal: stop.signal, fileAccess }) }
}

describe('confinement', () => {
  test('gives the real path of what is within reach, whether it exists or not', async () => {
    const { at, fileAccess } = await confined()
    const paths = {
      '.': 'root',
      inside: 'root/f',
      'new/deep/../f': 'root/new/f',
      'out/../f': 'root/f',
      'app/data-2': 'root/app/data-2',
      [at('root/app/data/files/new')]: 'root/app/data/files/new',
    }
    for (const [path, real] of Object.entries(paths)) expect(await confine(path, fileAccess)).toBe(at(real))
    expect(await confine('../x', undefined)).toBe(resolve('../x'))
    expect(await problemOf(confine('f', { roots: [], denied: [] }))).toMatchObject({ code: 'denied' })
    expect(await problemOf(confine('f', { roots: [at('root')], denied: [at('root')] }))).toMatchObject({
      code: 'denied',
    })
    expect(await problemOf(confine('f\0', fileAccess))).toMatchObject({ code: 'invalid' })
  })

  test('refuses every call that leads out of reach, and changes nothing', async () => {
    const { folder, at, files, storage } = await confined()
    const beyond = ['../outside/f', '../root-2/f', 'new/../../outside/f', 'out/f', 'chain/new/deep', 'app/data/key']
    for (const name of [...beyond, 'out-file', 'dangling', 'dangling/deep', 'to-key', 'loop']) {
      const path = at(`root/${name}`)
      const calls: Promise<unknown>[] = [
        storage.list(path),
        storage.stat(path),
        storage.read(path, 0, 1),
        whole(storage.stream(path)),
        storage.create(path),
        storage.makeFolder(path),
        storage.removeIfEmpty(path),
      ]
      if (beyond.includes(name)) {
        calls.push(storage.remove(path), storage.createIfAbsent(path, Buffer.of(1)))
        calls.push(storage.move(path, at('root/taken')), storage.move(at('root/f'), path))
      }
      expect(await Promise.all(calls.map(problemOf))).toMatchObject(calls.map(() => problem('denied', path)))
    }
    for (const path of [at('root/app'), at('outside/in')]) {
      expect(await problemOf(storage.remove(path))).toMatchObject({ code: 'denied' })
      expect(await problemOf(storage.move(path, at('root/taken')))).toMatchObject({ code: 'denied' })
    }
    await storage.remove(at('root/out'))
    await storage.remove(at('root/inside'))
    expect(await folder.list()).toEqual(files.toSorted())
    for (const name of files) expect(String(await folder.get(name))).toBe(name)
  })

  test('lists only what is within reach, and no link back up the tree', async () => {
    const { at, storage } = await confined()
    const { files, folders } = (await storage.list(at('alias')))!
    expect([...files.map(({ path }) => path), ...folders]).toEqual(['alias/f', 'alias/inside', 'alias/app'].map(at))
    expect(await storage.list(at('root/app'))).toEqual({ files: [], folders: [] })
  })

  test('keeps a root that has become empty', async () => {
    const { at, storage } = await confined()
    await storage.remove(at('root/app/data/files/f'))
    await storage.removeIfEmpty(at('root/app/data/files'))
    expect(await storage.list(at('root/app/data/files'))).toEqual({ files: [], folders: [] })
  })
})

describe('a local disk', () => {
  test('names the path when it is full, or something is in the way', async () => {
    const { storage, folder, at } = await scratchStorage('local')
    await symlink('/dev/full', at('full'))
    await folder.put('d/f', '')
    const cases = [
      ['full', 'server', 'is full'],
      ['d', 'invalid', 'a folder where a file is'],
      ['d/f/under', 'invalid', 'a file stands where a folder'],
      ['n'.repeat(300), 'invalid', 'too long'],
    ] as const
    for (const [name, code, reason] of cases) {
      const found = await problemOf(write(storage, at(name), 'x'))
      expect(found).toMatchObject(problem(code, reason))
      expect(found.message.en).toContain(at(name))
    }
  })

  test('says when permission is missing, and does not take that for absence', async () => {
    const { storage, folder, at } = await scratchStorage('local')
    await folder.put('f', '')
    await chmod(folder.path, 0)
    const user = process.geteuid!()
    if (user === 0) process.seteuid!(NOBODY)
    const calls = [storage.list(folder.path), storage.stat(at('f')), write(storage, at('g')), storage.remove(at('f'))]
    const found = await Promise.all(calls.map(problemOf)).finally(() => process.seteuid!(user))
    await chmod(folder.path, 0o700)
    expect(found).toMatchObject(calls.map(() => problem('denied', folder.path)))
  })

  test('does not wait on a named pipe', async () => {
    const { storage, folder, at } = await scratchStorage('local')
    execFileSync('mkfifo', [at('pipe')])
    expect(await storage.list(folder.path)).toEqual({ files: [], folders: [] })
    expect(await problemOf(whole(storage.stream(at('pipe'))))).toMatchObject({ code: 'not-found' })
  })
})
