import { describeConformance } from './conformance/suite.ts'
import { filesDriver } from './drivers/files.ts'

for (const store of ['local', 'hdfs', 's3'] as const) describeConformance(filesDriver(store))
