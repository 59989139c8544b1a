import { say } from '@penstock/core'
import type { Catalog } from '@/i18n/use-messages.ts'

export const shellMessages = {
  navigation: say('Main', '主导航'),
  account: say('Account', '账号'),
  signOut: say('Sign out', '退出登录'),
  notFound: say('There is no such page', '页面不存在'),
  notFoundHelp: say('Check the address, or start again from the overview.', '请检查地址，或返回概览。'),
  toOverview: say('Go to the overview', '返回概览'),
  crashed: say('This page stopped working', '页面出现错误'),
  crashedHelp: say('Saved drafts and running jobs are not affected.', '已保存的草稿和正在运行的作业不受影响。'),
} satisfies Catalog
