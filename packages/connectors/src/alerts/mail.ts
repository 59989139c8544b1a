import { once } from 'node:events'
import { connect, type Socket } from 'node:net'
import { listNames, PenstockError, say, type Alert, type MailTarget } from '@penstock/core'
import { createTransport } from 'nodemailer'
import { checkedHost, guardedLookup } from '../http/addresses.ts'
import { driverCode, driverMessage, serverName, unreachable } from '../sql/network.ts'

const PATIENCE_MILLISECONDS = 10_000
const MAX_REASON_LENGTH = 300

function mailError(error: unknown, target: MailTarget): PenstockError {
  const server = serverName(target)
  if (driverCode(error) === 'EAUTH') {
    return new PenstockError(
      'login',
      say(`${server} refused the login.`, `${server} 拒绝了登录。`),
      say(
        'Check the user and password. Some providers want a separate password for SMTP.',
        '请检查用户名和密码；部分邮箱需要使用 SMTP 授权码。',
      ),
    )
  }
  const { password } = target
  // Masking a very short one would garble the words, and so give it away.
  const said =
    password && password.length >= 4 ? driverMessage(error).replaceAll(password, '***') : driverMessage(error)
  const reason = said.slice(0, MAX_REASON_LENGTH)
  return new PenstockError(
    'server',
    say(`Mail through ${server} failed: ${reason}.`, `通过 ${server} 发送邮件失败：${reason}。`),
    say(
      'Check the addresses, and that the encryption suits the port. Name the file of a private CA in NODE_EXTRA_CA_CERTS.',
      '请检查邮件地址，以及加密方式是否与端口匹配。如使用私有 CA，请在 NODE_EXTRA_CA_CERTS 中指定其证书文件。',
    ),
  )
}

/** The socket is ours, so that mail keeps away from the addresses that HTTP does, and ends with the signal. */
async function open(target: MailTarget, signal: AbortSignal): Promise<Socket> {
  const host = checkedHost(new URL(`http://${serverName(target)}`))
  const socket = connect({ host, port: target.port, lookup: guardedLookup(), signal })
  await once(socket, 'connect').catch((error: unknown) => {
    throw error instanceof PenstockError ? error : unreachable(target, 'SMTP', error)
  })
  return socket.on('error', () => {}) // The mail in flight fails with it.
}

export async function sendMail(target: MailTarget, alert: Alert, signal: AbortSignal): Promise<void> {
  const { host, port, security, user, password, from, to } = target
  const connection = await open(target, signal)
  const transport = createTransport({
    host,
    port,
    connection,
    secure: security === 'tls',
    requireTLS: security === 'starttls',
    ignoreTLS: security === 'none',
    auth: user ? { user, pass: password } : undefined,
    greetingTimeout: PATIENCE_MILLISECONDS,
    socketTimeout: PATIENCE_MILLISECONDS,
  })
  const { rejected } = await transport
    .sendMail({
      from: { name: 'Penstock', address: from },
      to: [...to],
      messageId: `<${alert.id}@${from.split('@').at(-1)}>`,
      headers: { 'Auto-Submitted': 'auto-generated' },
      subject: alert.title,
      text: [alert.title, alert.detail, alert.link].filter(Boolean).join('\n\n'),
    })
    .catch((error: unknown) => Promise.reject(mailError(error, target)))
    .finally(() => connection.destroy())
  if (rejected.length === 0) return
  const names = listNames(rejected.map((one) => (typeof one === 'string' ? one : (one as { address: string }).address)))
  throw new PenstockError(
    'rejected',
    say(
      `The mail server refused ${names}. The others got the alert.`,
      `邮件服务器拒收 ${names}，其他收件人已收到告警。`,
    ),
    say('Correct or remove those addresses.', '请更正或移除这些地址。'),
  )
}
