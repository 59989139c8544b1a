import { describeWith } from '@penstock/testing/vitest'
import { folderTarget } from './rig.ts'
import { testFreezes, testFullDisk, testLostAnswers } from './suite.ts'

describeWith(['pyarrow'], 'local files', () => {
  const target = () => folderTarget('local')
  testFreezes(
    {
      'new table': 5,
      append: 5,
      overwrite: 7,
      'overwrite of partitions': 1,
      recreate: 5,
      'later incremental run': 5,
      'only new files': 5,
      'append to one file': 5,
    },
    target,
  )
  testLostAnswers({ append: 7, 'overwrite of partitions': 13 }, target)
  testFullDisk({ 'new table': 5, 'overwrite of partitions': 5, 'append to one file': 3 }, target)
})

for (const store of ['hdfs', 's3'] as const) {
  describeWith(['pyarrow', store], `files in ${store}`, () => {
    testFreezes({ 'overwrite of partitions': store === 's3' ? 13 : 25 }, () => folderTarget(store))
  })
}
