import { expect, test } from 'vitest'
import { describeWith } from '@penstock/testing/vitest'
import { counting, problem, problemOf, scratchStorage, whole, write } from './support.ts'

const AWKWARD = [
  'a b',
  'a+b',
  '100%',
  'dt=2024%2F01',
  '%20',
  '西安 😀',
  ' edge ',
  '007',
  `&<'">`,
  'q?x#y;z',
  '{a}[b]*,$',
]

for (const store of ['local', 'hdfs', 's3'] as const) {
  describeWith(store === 'local' ? [] : [store], `storage on ${store}`, () => {
    test('lists what lies directly in a folder, in order, as stat gives it', async () => {
      const { storage, folder, at } = await scratchStorage(store)
      for (const name of ['b', 'a-1', '.hidden', 'a/x', 'a.b/y/z', 'B']) await folder.put(name, name)
      await folder.put('empty', '')
      const { files, folders } = (await storage.list(folder.path))!
      expect(files.map(({ path, size }) => [path, size])).toEqual(
        Object.entries({ '.hidden': 7, B: 1, 'a-1': 3, b: 1, empty: 0 }).map(([name, size]) => [at(name), size]),
      )
      expect(folders).toEqual([at('a'), at('a.b')])
      expect(await Promise.all(files.map(({ path }) => storage.stat(path)))).toEqual(files)
      expect(Math.abs(files[0]!.modified - Date.now())).toBeLessThan(600_000)
      await folder.put('b', 'c')
      expect((await storage.stat(at('b')))!.version).not.toBe(files[3]!.version)
      for (const name of ['absent', 'b', 'b/under']) expect(await storage.list(at(name))).toBeUndefined()
      for (const name of ['absent', 'a', 'a.b/y', 'b/under']) expect(await storage.stat(at(name))).toBeUndefined()
    })

    test('lists and removes a folder of several pages', async () => {
      const { storage, folder, at } = await scratchStorage(store)
      const names = Array.from({ length: 60 }, (_, index) => `big/${100 + index} +%41西{x}`)
      await Promise.all(names.map((name, index) => write(storage, at(index % 7 ? name : `${name}/inner`))))
      await folder.put('bigger', 'stays')
      const { files, folders } = (await storage.list(at('big')))!
      expect(files.map(({ path }) => path)).toEqual(names.filter((_, index) => index % 7).map(at))
      expect(folders).toEqual(names.filter((_, index) => index % 7 === 0).map(at))
      await storage.remove(at('big'))
      expect(await folder.list()).toEqual(['bigger'])
      expect(await storage.list(folder.path)).toMatchObject({ folders: [] })
    })

    test('keeps awkward names exact', async () => {
      const { storage, folder, at } = await scratchStorage(store)
      for (const name of AWKWARD) {
        await write(storage, at(`from/${name}`), name)
        expect(await storage.move(at(`from/${name}`), at(`${name}/${name}`))).toBe(true)
        expect((await storage.list(at(name)))!.files.map(({ path }) => path)).toEqual([at(`${name}/${name}`)])
        expect(String(await whole(storage.stream(at(`${name}/${name}`))))).toBe(name)
      }
      expect(await folder.list()).toEqual(AWKWARD.map((name) => `${name}/${name}`).toSorted())
      for (const name of AWKWARD) await storage.remove(at(name))
      expect(await folder.list()).toEqual([])
    })

    test('reads ranges exactly, and says when a file is short or missing', async () => {
      const { storage, folder, at } = await scratchStorage(store)
      await folder.put('f', '0123456789')
      await folder.put('d/empty', '')
      expect(String(Buffer.from(await storage.read(at('f'), 3, 7)))).toBe('3456789')
      expect(await storage.read(at('f'), 10, 0)).toHaveLength(0)
      expect(String(await whole(storage.stream(at('f'), 8)))).toBe('89')
      expect(await whole(storage.stream(at('f'), 10))).toHaveLength(0)
      expect(await whole(storage.stream(at('d/empty')))).toHaveLength(0)
      for (const [start, length] of [
        [8, 3],
        [10, 1],
        [99, 1],
        [0, 2 ** 40],
      ] as const) {
        expect(await problemOf(storage.read(at('f'), start, length))).toMatchObject(problem('bad-file', at('f')))
      }
      for (const path of [at('absent'), at('d')]) {
        expect(await problemOf(storage.read(path, 0, 1))).toMatchObject(problem('not-found', path))
        expect(await problemOf(whole(storage.stream(path)))).toMatchObject(problem('not-found', path))
      }
    })

    test('writes, replaces, moves and reads a file of several parts', async () => {
      const { storage, folder, at } = await scratchStorage(store)
      const bytes = counting(11 << 20)
      await folder.put('big', 'old')
      await write(storage, at('big'), bytes.subarray(0, 3), '', bytes.subarray(3, 7e6), bytes.subarray(7e6))
      await folder.put('to/big', 'old')
      expect(await storage.move(at('big'), at('to/big'))).toBe(true)
      expect(await folder.list()).toEqual(['to/big'])
      expect((await folder.get('to/big')).equals(bytes)).toBe(true)
      expect((await whole(storage.stream(at('to/big'), 5))).equals(bytes.subarray(5))).toBe(true)
      expect(bytes.subarray(5e6, 6e6).equals(await storage.read(at('to/big'), 5e6, 1e6))).toBe(true)
    })

    test('moves nothing that is not there, and loses nothing moved onto itself', async () => {
      const { storage, folder, at } = await scratchStorage(store)
      await folder.put('kept', 'kept')
      expect(await storage.move(at('absent'), at('kept'))).toBe(false)
      expect(await storage.move(at('kept'), at('kept'))).toBe(true)
      expect(String(await folder.get('kept'))).toBe('kept')
    })

    test('lets exactly one of those who race create a file', async () => {
      const { open, folder, at } = await scratchStorage(store)
      const won = await Promise.all([0, 1, 2].map((racer) => open().createIfAbsent(at('d/lock'), Buffer.of(racer))))
      expect(won.filter(Boolean)).toHaveLength(1)
      expect(await open().createIfAbsent(at('d/lock'), Buffer.of(9))).toBe(false)
      expect([...(await folder.get('d/lock'))]).toEqual([won.indexOf(true)])
      expect(await folder.list()).toEqual(['d/lock'])
    })

    test('makes folders, and removes only an empty one when asked to', async () => {
      const { storage, folder, at } = await scratchStorage(store)
      await storage.makeFolder(at('a/b'))
      await storage.makeFolder(at('a/b'))
      expect(await storage.list(at('a/b'))).toEqual({ files: [], folders: [] })
      await folder.put('full/.f', 'x')
      await folder.put('file', '')
      for (const name of ['full', 'file', 'absent', 'a']) await storage.removeIfEmpty(at(name))
      expect(await storage.list(at('a'))).toEqual({ files: [], folders: [at('a/b')] })
      await storage.removeIfEmpty(at('a/b'))
      expect(await storage.list(at('a/b'))).toBeUndefined()
      expect(await folder.list()).toEqual(['file', 'full/.f'])
      for (const name of ['file/under', 'file', 'absent']) await storage.remove(at(name))
      expect(await folder.list()).toEqual(['full/.f'])
    })

    test('ends every call once the run is stopped', async () => {
      const { storage, folder, stop, at } = await scratchStorage(store)
      const bytes = counting(6 << 20)
      await folder.put('f', bytes)
      const reading = storage.stream(at('f'))[Symbol.asyncIterator]()
      await reading.next()
      const output = await storage.create(at('out'))
      await output.write(bytes)
      stop.abort()
      const calls = [whole({ [Symbol.asyncIterator]: () => reading }), output.end(), storage.list(folder.path)]
      expect(await Promise.all(calls.map(problemOf))).toMatchObject(calls.map(() => ({ code: 'stopped' })))
      await output.abort()
    })
  })
}
