// How each database is set up, before any SQL of a user's reaches it.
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

/** DuckDB knows no bare offset, and after `UTC` it drops the minutes without a word. */
function zoneName(zone: string): string {
  const [, hours, minutes = '00'] = /^([+-]\d\d):?(\d\d)?$/.exec(zone) ?? []
  return hours === undefined ? zone : `GMT${hours}:${minutes}`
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
