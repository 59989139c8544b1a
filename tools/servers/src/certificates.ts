import { mkdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { ensurePrograms } from './install/debian.ts'
import { installFolder, installOnce } from './install/once.ts'
import { HOST } from './kind.ts'
import { run } from './run.ts'

const NAME = 'certificates'

/** The authority that signed every test server's certificate. */
export const CA_FILE = join(installFolder(NAME), 'ca.crt')

/** The TLS files of a server's folder. The certificate names 127.0.0.1 alone, so `localhost` tests a mismatch. */
export async function certificateFiles(): Promise<Record<string, string>> {
  await installOnce(NAME, generate)
  const read = (name: string): Promise<string> => readFile(join(installFolder(NAME), name), 'utf8')
  return {
    'ca.crt': await read('ca.crt'),
    'server.crt': await read('server.crt'),
    'server.key': await read('server.key'),
  }
}

async function generate(folder: string): Promise<void> {
  await ensurePrograms(['openssl'], ['openssl'])
  await mkdir(folder, { recursive: true })
  const issue = (name: string, subject: string, extra: readonly string[]): Promise<string> => {
    const request = `req -x509 -newkey rsa:2048 -nodes -days 3650 -keyout ${name}.key -out ${name}.crt`
    return run({ file: 'openssl', args: [...request.split(' '), '-subj', `/CN=${subject}`, ...extra] }, { cwd: folder })
  }
  await issue('ca', 'Penstock test CA', [])
  await issue('server', HOST, [
    '-CA=ca.crt',
    '-CAkey=ca.key',
    `-addext=subjectAltName=IP:${HOST}`,
    '-addext=basicConstraints=critical,CA:FALSE',
  ])
}
