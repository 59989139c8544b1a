// How each store is reached. File connections and Hive's share these.
import { option, say } from '@penstock/core'
import * as z from 'zod'

const word = z.string().trim().min(1).max(255)

export const webHdfsOptions = z.strictObject({
  nameNodes: option(z.string().trim().min(1).max(1_024), {
    label: say('NameNodes (WebHDFS)', 'NameNode（WebHDFS）'),
    help: say(
      'HTTP addresses, such as nn1:9870,nn2:9870. The active one is found by itself.',
      'HTTP 地址，例如 nn1:9870,nn2:9870，会自动找到活动节点。',
    ),
    address: true,
  }),
  hdfsUser: option(word.optional(), { label: say('HDFS user', 'HDFS 用户') }),
})

export const s3Options = z.strictObject({
  endpoint: option(z.string().trim().min(1).max(1_024).optional(), {
    label: say('S3 endpoint', 'S3 服务地址'),
    help: say(
      'Such as https://minio.example.com:9000. Leave it empty for AWS.',
      '例如 https://minio.example.com:9000；使用 AWS 时留空。',
    ),
    address: true,
  }),
  region: option(word.default('us-east-1'), { label: say('Region', '区域') }),
  accessKey: option(word.optional(), { label: say('Access key', '访问密钥 ID') }),
  secretKey: option(z.string().max(4_096).optional(), { label: say('Secret key', '访问密钥'), secret: true }),
})

export type WebHdfsOptions = z.output<typeof webHdfsOptions>
export type S3Options = z.output<typeof s3Options>
