import { COMMON_TYPES, option, say, type Manifest } from '@penstock/core'
import { FORMAT_NAMES, FORMATS, readOptions, writeOptions } from '@penstock/formats/options'
import * as z from 'zod'
import { FILE_GUARANTEE, NO_UPSERT, rowsPerFileOption } from '../file-tables/options.ts'
import { s3Options, webHdfsOptions } from '../storage/options.ts'

const path = z.string().min(1).max(1_024)

const format = option(z.enum(FORMAT_NAMES).optional(), {
  label: say('Format', '文件格式'),
  choices: Object.fromEntries(FORMAT_NAMES.map((name) => [name, say(FORMATS[name].title, FORMATS[name].title)])),
})

export const sourceOptions = z.strictObject({
  path: option(path.optional(), {
    label: say('File, folder or pattern', '文件、目录或通配符'),
    help: say('Such as orders/2024-*.csv. By default, the table’s name.', '例如 orders/2024-*.csv，默认为表名。'),
  }),
  format,
  ...readOptions.shape,
})

export const sinkOptions = z.strictObject({ format, rowsPerFile: rowsPerFileOption, ...writeOptions.shape })

export type FileSourceOptions = z.output<typeof sourceOptions>
export type FileSinkOptions = z.output<typeof sinkOptions>

const shared = {
  levels: ['folder'],
  names: { maxLength: 200, unit: 'bytes', refused: /^(?=[._])|[/\\:\p{Cc}]/gu },
  columnNames: { maxLength: 255, unit: 'characters' },
  source: { queries: false, options: sourceOptions, newFiles: true },
  sink: {
    modes: ['append', 'overwrite', 'require-empty'],
    whyNot: { upsert: NO_UPSERT },
    options: sinkOptions,
    partitions: true,
    filesOnly: true,
    guarantee: FILE_GUARANTEE,
    commonTypes: COMMON_TYPES,
  },
} as const satisfies Partial<Manifest>

/** `path` may also name one file, or be a pattern; that is then the only table. */
const localOptions = z.strictObject({
  path: option(path.default('.'), { label: say('Folder', '目录'), address: true }),
})
const hdfsOptions = webHdfsOptions.extend({
  path: option(path.default('/'), { label: say('Folder', '目录'), address: true }),
})
const bucketOptions = z.strictObject({
  path: option(path, {
    label: say('Bucket and folder', '存储桶和目录'),
    help: say('Such as lake/raw.', '例如 lake/raw。'),
    address: true,
  }),
  ...s3Options.shape,
})

export const fileManifest: Manifest<typeof localOptions> = {
  ...shared,
  id: 'file',
  title: 'Local files',
  urlSchemes: ['file'],
  options: localOptions,
  localFolder: ({ path: folder = '.' }) => String(folder),
  fromUrl: (url) => ({ ...Object.fromEntries(url.searchParams), path: decodeURIComponent(url.pathname) }),
}

export const hdfsManifest: Manifest<typeof hdfsOptions> = {
  ...shared,
  id: 'hdfs',
  title: 'HDFS',
  urlSchemes: ['hdfs', 'webhdfs'],
  options: hdfsOptions,
  fromUrl: (url) => ({
    nameNodes: url.host,
    hdfsUser: decodeURIComponent(url.username) || undefined,
    ...Object.fromEntries(url.searchParams),
    path: decodeURIComponent(url.pathname) || '/',
  }),
}

export const s3Manifest: Manifest<typeof bucketOptions> = {
  ...shared,
  id: 's3',
  title: 'S3',
  urlSchemes: ['s3', 's3a'],
  options: bucketOptions,
  fromUrl: (url) => ({
    accessKey: decodeURIComponent(url.username) || undefined,
    secretKey: decodeURIComponent(url.password) || undefined,
    ...Object.fromEntries(url.searchParams),
    path: url.host + decodeURIComponent(url.pathname),
  }),
}
