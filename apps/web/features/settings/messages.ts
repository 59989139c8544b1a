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
} satisfies Catalog
