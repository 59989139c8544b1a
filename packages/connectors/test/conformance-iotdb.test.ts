import { describeConformance } from './conformance/suite.ts'
import { iotdbDriver } from './drivers/iotdb.ts'

describeConformance(iotdbDriver('tree'))
describeConformance(iotdbDriver('table'))
