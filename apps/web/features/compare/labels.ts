// What the screens call each key of a document.
import { say, type Localized } from '@penstock/core'
import { cursorMessages as cursor } from '../cursor/messages.ts'
import { fieldMappingMessages as fields } from '../field-mapping/messages.ts'
import { generalMessages as general } from '../general/messages.ts'
import { parameterMessages } from '../parameters/messages.ts'
import { shardMessages as shards } from '../shards/messages.ts'
import { storageMessages as storage } from '../storage/messages.ts'
import { tableMappingMessages as tables } from '../table-mapping/messages.ts'
import { treeMessages } from '../tree/messages.ts'
import { wizardMessages as wizard } from '../wizard/messages.ts'

/** Keys that only hold others, and add nothing to their names. */
export const SILENT_KEYS = new Set(['settings', 'options', 'naming', 'retry'])

export const KEY_LABELS: ReadonlyMap<string, Localized> = new Map(
  Object.entries({
    template: treeMessages.templateType,
    parameters: parameterMessages.parameters,
    notes: say('Notes', '便签'),
    parallelism: wizard.parallelism,
    timeZone: wizard.timeZone,
    priority: general.priority,
    workerGroup: general.workerGroup,
    deployment: general.deployment,
    times: general.retryTimes,
    intervalSeconds: general.retryInterval,
    action: general.timeoutAction,
    rateLimit: general.rateLimit,
    rowsPerSecond: general.rowsPerSecond,
    bytesPerSecond: general.bytesPerSecond,
    timeout: general.timeout,
    errorLimit: wizard.errorLimit,
    rows: wizard.limitRows,
    ratio: wizard.limitRatio,
    verify: wizard.autoVerify,
    every: wizard.verifyEvery,
    repair: wizard.autoRepair,
    label: say('Name', '名称'),
    kind: say('Kind of node', '节点类型'),
    transform: say('Transform', '转换'),
    inputs: say('Inputs', '输入'),
    only: say('Applies to', '适用的表'),
    connection: wizard.connection,
    database: say('Database', '库'),
    schema: say('Schema', '模式（Schema）'),
    folder: say('Folder', '目录'),
    allTables: tables.wholeDatabase,
    tables: say('Tables', '表'),
    query: tables.sql,
    pattern: shards.pattern,
    filter: tables.filter,
    splitColumn: tables.splitColumn,
    splits: tables.splits,
    cursor: cursor.cursor,
    lookback: cursor.lookback,
    seconds: cursor.seconds,
    days: cursor.days,
    steps: cursor.steps,
    shards: shards.shards,
    shardName: shards.name,
    shardColumn: shards.column,
    onlyNewFiles: say('Only new files', '仅读取新文件'),
    mode: wizard.mode,
    create: wizard.create,
    onSchemaChange: wizard.onSchemaChange,
    script: treeMessages['sql-script'],
    sqlBefore: wizard.sqlBefore,
    sqlAfter: wizard.sqlAfter,
    round: fields.round,
    firstRun: say('First run', '首次运行'),
    prefix: tables.prefix,
    suffix: tables.suffix,
    case: tables.letterCase,
    partitions: storage.partitions,
    overwrite: wizard.overwriteScope,
    name: say('Target name', '目标表名'),
    source: say('Source table', '源表'),
    fields: wizard.fields,
    keys: wizard.keys,
  }),
)

/** By key, the catalog that names each of its choices. */
export const CHOICE_LABELS: ReadonlyMap<string, object> = new Map(
  Object.entries({
    template: treeMessages,
    kind: { ...wizard, transform: KEY_LABELS.get('transform') },
    mode: wizard,
    create: wizard,
    onSchemaChange: wizard,
    overwrite: wizard,
    case: tables,
    priority: general,
    deployment: general,
    action: general,
    firstRun: { everything: say('Every row', '全部行'), 'from-now': say('From now on', '从现在开始') },
  }),
)
