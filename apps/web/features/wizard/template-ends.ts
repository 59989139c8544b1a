import { manifests } from '@penstock/connectors/manifests'
import type { Template } from '@penstock/core'

/** The connectors that each end may have; any, where it is left out. */
export type Ends = Partial<Record<'source' | 'sink', readonly string[]>>

const FILE_STORES = manifests.filter(({ levels }) => levels.includes('folder')).map(({ id }) => id)

export const TEMPLATE_ENDS: Partial<Record<Template, Ends>> = {
  'hive-sync': { sink: ['hive'] },
  'incremental-hive-sync': { sink: ['hive'] },
  'to-iotdb': { sink: ['iotdb'] },
  'from-iotdb': { source: ['iotdb'] },
  'wecom-alert': { sink: ['wecom'] },
  'to-tsfile': { source: FILE_STORES, sink: FILE_STORES },
}
