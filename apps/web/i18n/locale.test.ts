import { expect, test } from 'vitest'
import { chooseLocale } from './locale.ts'

test.for([
  [undefined, 'zh-CN,zh;q=0.9,en;q=0.8', 'zh'],
  [undefined, 'fr-FR, zh;q=0.5', 'zh'],
  [undefined, 'en-GB,zh;q=0.5', 'en'],
  [undefined, null, 'en'],
  ['en', 'zh-CN', 'en'],
  ['nonsense', 'zh-TW', 'zh'],
] as const)('choice %s with browser languages %s gives %s', ([chosen, accepted, locale]) => {
  expect(chooseLocale(chosen, accepted)).toBe(locale)
})
