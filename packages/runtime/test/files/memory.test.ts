import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { folderWith } from './support.ts'

test.for([0, 200])('400 MB go to Parquet and back in less memory than that, with %s partitions', async (partitions) => {
  const probe = [`${import.meta.dirname}/memory-probe.ts`, (await folderWith()).path, String(partitions)]
  const { rows, megabytes } = JSON.parse((await promisify(execFile)(process.execPath, probe)).stdout)
  expect(rows).toBe(400_000)
  expect(megabytes).toBeLessThan(380)
})
