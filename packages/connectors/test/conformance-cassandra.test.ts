import { describeConformance } from './conformance/suite.ts'
import { cassandraDriver } from './drivers/cassandra.ts'

describeConformance(cassandraDriver)
