import { say } from '@penstock/core'
import type { Catalog } from './use-messages.ts'

/** Words that many screens use. */
export const commonMessages = {
  cancel: say('Cancel', '取消'),
  close: say('Close', '关闭'),
  clear: say('Clear', '清除'),
  confirm: say('OK', '确定'),
  delete: say('Delete', '删除'),
  edit: say('Edit', '编辑'),
  save: say('Save', '保存'),
  name: say('Name', '名称'),
  retry: say('Try again', '重试'),
  refresh: say('Refresh', '刷新'),
  loading: say('Loading', '加载中'),
  required: say('Fill this in.', '此项必填。'),
  noMatch: say('Nothing matches', '没有匹配项'),
  justNow: say('just now', '刚刚'),
  overview: say('Overview', '概览'),
  jobs: say('Jobs', '作业'),
  scheduler: say('Scheduler', '作业调度'),
  runs: say('Runs', '运行记录'),
  alerts: say('Alerts', '告警'),
  connections: say('Connections', '数据源'),
  workers: say('Workers', 'Worker'),
  settings: say('Settings', '设置'),
  language: say('Language', '语言'),
  status: say('Status', '状态'),
} satisfies Catalog
