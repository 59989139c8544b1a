import { expect, test } from 'vitest'
import { serverOptionsFromUrl } from './options.ts'

test.each([
  [
    'mysql://a%40b:p%23%2F@[::1]:3307/%E5%BA%93',
    { host: '::1', port: 3307, user: 'a@b', password: 'p#/', database: '库' },
  ],
  ['mysql://db/shop?user=u&password=p&useSSL=false', { user: 'u', password: 'p', tls: 'off', port: undefined }],
  ['mysql://u@db?ssl-mode=VERIFY_IDENTITY&ssl-ca=ca.pem', { tls: 'verify', tlsCa: 'ca.pem', database: undefined }],
  ['mysql://u@db?sslMode=VERIFY_CA', { tls: 'verify-ca' }],
  ['postgres://u@db/w?currentSchema=raw&sslmode=require', { schema: 'raw', tls: 'verify' }],
])('%s', (url, options) => {
  expect(serverOptionsFromUrl(new URL(url))).toMatchObject(options)
})
