import { describeConformance } from '../conformance/suite.ts'
import { hiveDriver } from '../drivers/hive.ts'

describeConformance(hiveDriver)
