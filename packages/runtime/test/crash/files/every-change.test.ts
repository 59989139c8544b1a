import { describeWith } from '@penstock/testing/vitest'
import { folderTarget } from './rig.ts'
import { testFreezes, testFullDisk, testLostAnswers } from './suite.ts'

describeWith(['pyarrow'], 'local files', () => {
  const target = () => folderTarget('local')
  testFreezes(
    {
      'new table': 3,
      append: 3,
      overwrite: 5,
      'overwrite of partitions': 1,
      recreate: 3,
      'later incremental run': 3,
      'only new files': 3,
      'append to one file': 3,
    },
    target,
  )
  testLostAnswers({ append: 4, 'overwrite of partitions': 7 }, target)
  testFullDisk({ 'new table': 5, 'overwrite of partitions': 3, 'append to one file': 3 }, target)
})

for (const store of ['hdfs', 's3'] as const) {
  describeWith(['pyarrow', store], `files in ${store}`, () => {
    testFreezes({ 'overwrite of partitions': store === 's3' ? 7 : 17 }, () => folderTarget(store))
  })
}
