// Real processes, which die with SIGKILL or run out of room.
import { execFile } from 'node:child_process'
import { pathToFileURL } from 'node:url'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { bundledCommand } from '../command.ts'
import { expectSuccess } from '../in-process.ts'
import { FilesRig, folderTarget, RIVAL_ROWS, type ScenarioName } from './rig.ts'

const command = bundledCommand()
const HOOK = pathToFileURL(`${import.meta.dirname}/kill-hook.mjs`).href

/** A link is the commit point; renames move the files in, and the receipt last. */
type Moment = [call: 'open' | 'link' | 'rename' | 'rm', nth: number]

const CASES: [ScenarioName, ...Moment][] = [
  ['new table', 'open', 1],
  ['new table', 'open', 5],
  ['append', 'link', 1],
  ['overwrite of partitions', 'rename', 2],
  ['only new files', 'rename', 3],
  ['later incremental run', 'rename', 1],
  ['append to one file', 'rename', 1],
]

async function killedAt(scenario: ScenarioName, moment: Moment) {
  const target = await folderTarget('local')
  const dataDir = command.newFolder()
  const start = ({ source, job }: FilesRig, environment = {}) =>
    command.start(['run', command.jobFile(dataDir, job, source.connection, target.connection)], environment, dataDir)
      .ended
  const rig = await FilesRig.setUp(scenario, target, async (own) => void (await start(own)))
  const kill = JSON.stringify([target.connection.options.path, ...moment])
  expect(await start(rig, { NODE_OPTIONS: `--import=${HOOK}`, PENSTOCK_TEST_KILL: kill })).toMatchObject({ code: null })
  await rig.expectNoHalfLoad('after the kill')
  return { rig, resume: () => start(rig) }
}

describeWith(['pyarrow'], 'a run into files that is killed', () => {
  test.for(CASES)('is finished by the next: %s, after %s %s', async ([scenario, ...moment]) => {
    const { rig, resume } = await killedAt(scenario, moment)
    await using _ = rig
    expect(await resume()).toEqual({ code: 0, log: expect.stringContaining('this one goes on with its work') })
    await rig.expectDelivered('at the end')
  })

  test('holds no other job up, which finishes its commit', async () => {
    const { rig, resume } = await killedAt('append', ['rename', 1])
    await using _ = rig
    const rival = await rig.runRival(RIVAL_ROWS)
    expectSuccess(rival)
    expect(rival.log.join('\n')).not.toContain('Trying again')
    expect(await resume()).toMatchObject({ code: 0 })
    await rig.expectDelivered('at the end', [...rig.after, ...RIVAL_ROWS])
  })
})

describeWith(['pyarrow'], 'a run whose files may not grow', () => {
  test('says so, and leaves the old rows and nothing else', async () => {
    await using rig = await FilesRig.setUp('overwrite', await folderTarget('local'))
    const rows = Array.from({ length: 30_000 }, (_, i) => `${i},${crypto.randomUUID()},2024-01-01 01:00:00,east\n`)
    await rig.source.put('orders/large.csv', `id,label,changed,region\n${rows.join('')}`)
    const dataDir = command.newFolder()
    const file = command.jobFile(dataDir, rig.job, rig.source.connection, rig.target.connection)
    const { promise, resolve } = Promise.withResolvers<string>()
    const limited = ['-c', 'ulimit -f 512; exec "$@"', 'bash', ...command.line, 'run', file, '--data-dir', dataDir]
    execFile('bash', limited, { env: command.environment }, (error, _, log) => resolve(`${error?.code} ${log}`))
    expect(await promise).toMatch(/^1 [^]*There is no room to write .*orders/)
    await rig.expectDelivered('after the failure', rig.before)
  })
})
