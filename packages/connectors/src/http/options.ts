// The options of `ApiClient`, for manifests to take in. It loads in a browser.
import { option, say } from '@penstock/core'
import * as z from 'zod'

const milliseconds = z.int().min(1).max(3_600_000)

export interface RetrySettings {
  readonly retry: number
  readonly retryBackoffMultiplierMs: number
  readonly retryBackoffMaxMs: number
  readonly connectTimeoutMs: number
  readonly readTimeoutMs: number
}

export function retryOptions(retries: number): Record<keyof RetrySettings, z.ZodDefault<z.ZodInt>> {
  return {
    retry: option(z.int().min(0).max(100).default(retries), {
      label: say('Retries', '重试次数'),
      help: say(
        'After a network error, a timeout or a passing server error. The request may have arrived all the same.',
        '遇到网络错误、超时或服务器临时错误时重试；此前的请求可能已经送达。',
      ),
      advanced: true,
    }),
    retryBackoffMultiplierMs: option(z.int().min(0).max(3_600_000).default(100), {
      label: say('First retry wait (ms)', '重试退避倍数（毫秒）'),
      help: say('Waits grow as 1, 1, 2, 3, 5, 8 times this.', '等待时间依次为该值的 1、1、2、3、5、8 倍。'),
      advanced: true,
    }),
    retryBackoffMaxMs: option(milliseconds.default(10_000), {
      label: say('Longest retry wait (ms)', '最大重试退避时间（毫秒）'),
      advanced: true,
    }),
    connectTimeoutMs: option(milliseconds.default(12_000), {
      label: say('Connection timeout (ms)', '连接超时（毫秒）'),
      advanced: true,
    }),
    readTimeoutMs: option(milliseconds.default(60_000), {
      label: say('Reply timeout (ms)', '响应超时（毫秒）'),
      help: say(
        'The longest silence. A whole reply may take five times as long.',
        '服务器无响应的最长时间；接收完整个响应最多可用该值的五倍。',
      ),
      advanced: true,
    }),
  }
}
