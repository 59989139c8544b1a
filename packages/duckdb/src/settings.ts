// How each database is set up, before any SQL of a user's reaches it.
import { PenstockError, say } from '@penstock/core'
import type { DuckSettings } from './contract.ts'
import { quoteText } from './sql-text.ts'

export const MEMORY_MEGABYTES = 128

export function configuration({ small }: DuckSettings, folder: string): Record<string, string> {
  return {
    memory_limit: `${MEMORY_MEGABYTES}MiB`,
    // Each query then runs on the thread that waits for it, which would otherwise spin. Sessions still run side by side.
    threads: '1',
    temp_directory: folder,
    ...(small && { max_temp_directory_size: '256MiB' }),
    // It turns a window, which spills, into an aggregate that does not.
    disabled_optimizers: 'top_n_window_elimination',
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
    allow_community_extensions: 'false',
    allow_persistent_secrets: 'false',
  }
}

/** DuckDB takes a fixed offset only in whole hours, and drops any minutes without a word. */
function zoneName(zone: string): string {
  const [, hours, minutes = '00'] = /^([+-]\d\d):?(\d\d)?$/.exec(zone) ?? []
  if (hours === undefined) return zone
  if (minutes === '00') return `UTC${hours}`
  throw new PenstockError(
    'invalid',
    say(`SQL in transforms cannot use the time zone ${zone}.`, `转换中的 SQL 无法使用时区 ${zone}。`),
    say('Give the job a named zone, such as Asia/Kolkata.', '请为任务设置时区名称，例如 Asia/Kolkata。'),
  )
}

/** The settings that stay open are changed by sessions. A user's SQL is never a SET. */
export function lockingSql({ timeZone }: DuckSettings): string {
  return `
    SET GLOBAL TimeZone = ${quoteText(zoneName(timeZone))};
    SET GLOBAL Calendar = 'gregorian';
    SET GLOBAL errors_as_json = true;
    SET enable_external_access = false;
    SET allowed_configs = ['enable_optimizer', 'initial_column_segment_size', 'memory_limit'];
    SET lock_configuration = true`
}
