import { parseOrThrow } from '@penstock/core'
import { expect, test } from 'vitest'
import { plainMessage } from './errors.ts'
import { hiveManifest } from './manifest.ts'
import { locationOf, webHdfsOf } from './stores.ts'

const optionsOf = (url: string) => parseOrThrow(hiveManifest.options, hiveManifest.fromUrl(new URL(url)))

test('a URL needs only a host, and may give its options as JDBC does', () => {
  expect(optionsOf('hive://h')).toEqual({ host: 'h', port: 10_000, tls: 'off', region: 'us-east-1' })
  expect(optionsOf('hive2://h:10001/sales;ssl=true;user=ann?nameNodes=a,b')).toMatchObject({
    port: 10_001,
    database: 'sales',
    tls: 'verify',
    user: 'ann',
    nameNodes: 'a,b',
  })
})

test.each([
  ['file:/w/t/p=a%2Fb', 'file:', '/w/t/p=a%2Fb'],
  ['file:///w/t/', 'file:', '/w/t'],
  ['hdfs://nn:8020/w/a b#?', 'hdfs://nn:8020', '/w/a b#?'],
  ['hdfs://cluster', 'hdfs://cluster', '/'],
  ['s3a://key:secret@lake/w/t', 's3:', '/lake/w/t'],
])('the location %s is found', (url, store, path) => {
  expect(locationOf(url)).toEqual({ store, path })
})

test('WebHDFS is by default on the location’s host, for the Hive user', () => {
  expect(webHdfsOf('hdfs://nn:8020', optionsOf('hive://ann@h'))).toEqual({ nameNodes: 'nn:9870', hdfsUser: 'ann' })
  expect(webHdfsOf('webhdfs://nn:50070', optionsOf('hive://h')).nameNodes).toBe('nn:50070')
  expect(webHdfsOf('hdfs://cluster', optionsOf('hive://ann@h?nameNodes=a,b&hdfsUser=etl'))).toEqual({
    nameNodes: 'a,b',
    hdfsUser: 'etl',
  })
})

test.each([
  ['Error while compiling statement: FAILED: SemanticException [Error 10001]: Table not found t', 'Table not found t'],
  [
    'Error while processing statement: FAILED: Execution Error, return code 40000 from org.apache.hadoop.hive.ql.ddl.DDLTask. MetaException(message:Got exception: org.apache.hadoop.security.AccessControlException Permission denied: user=ann\n\tat org.apache.X.y(X.java:1)\n)',
    'Got exception: Permission denied: user=ann',
  ],
  ['java.lang.NullPointerException', 'java.lang.NullPointerException'],
])('a message loses its Java: %#', (message, plain) => {
  expect(plainMessage(message)).toBe(plain)
})
