import { say } from '@penstock/core'
import type { Catalog } from '@/i18n/use-messages.ts'

export const settingsMessages = {
  languageHelp: say(
    'For this browser. Logs and errors follow it too.',
    '仅对当前浏览器生效，日志和错误信息也会随之切换。',
  ),
  theme: say('Theme', '主题'),
  system: say('System', '跟随系统'),
  light: say('Light', '浅色'),
  dark: say('Dark', '深色'),
  password: say('Password', '密码'),
  passwordHelp: say('Changing it signs you out everywhere else.', '修改后，其他设备上的登录将失效。'),
  currentPassword: say('Current password', '当前密码'),
  newPassword: say('New password', '新密码'),
  changePassword: say('Change password', '修改密码'),
  passwordChanged: say('Password changed', '密码已修改'),
  retention: say('History', '历史记录'),
  retentionHelp: say(
    'Days to keep after a run ends; empty keeps it for ever. Older history is removed for good within the hour. A job’s last run, and runs that schedules rely on, always stay.',
    '运行结束后保留的天数，留空表示永久保留。超期的记录会在一小时内被永久清除；作业的最近一次运行以及调度所依赖的运行始终保留。',
  ),
  runs: say('Runs', '运行记录'),
  logs: say('Logs', '日志'),
  rejectedRows: say('Rejected rows', '被拒绝的行'),
  forEver: say('No limit', '不限'),
  days: say('days', '天'),
  saveRetention: say('Save limits', '保存期限'),
  studioUrl: say('Studio address', '访问地址'),
  studioUrlHelp: say('Links in alerts start with this.', '告警中的链接以此地址开头。'),
  saveStudioUrl: say('Save address', '保存地址'),
  saved: say('Saved', '已保存'),
} satisfies Catalog
