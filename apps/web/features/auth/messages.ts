import { say } from '@penstock/core'
import { MIN_PASSWORD_LENGTH } from '@penstock/studio/contract'
import type { Catalog } from '@/i18n/use-messages.ts'

export const authMessages = {
  signIn: say('Sign in', '登录'),
  signInTitle: say('Sign in to Penstock', '登录 Penstock'),
  email: say('Email', '邮箱'),
  password: say('Password', '密码'),
  passwordRule: say(`At least ${MIN_PASSWORD_LENGTH} characters.`, `至少 ${MIN_PASSWORD_LENGTH} 个字符。`),
  yourName: say('Your name', '姓名'),
  setupTitle: say('Welcome to Penstock', '欢迎使用 Penstock'),
  setupHelp: say('Create the first administrator. This link works once.', '请创建第一个管理员。此链接只能使用一次。'),
  createAdministrator: say('Create administrator', '创建管理员'),
  needsSetup: say(
    'This studio has no administrator yet. Open the one-time link that Penstock printed in the terminal when it started.',
    '尚未创建管理员。请打开 Penstock 启动时在终端中输出的一次性链接。',
  ),
  alreadySetUp: say('The administrator already exists, so this link is spent.', '管理员已创建，此链接已失效。'),
} satisfies Catalog
