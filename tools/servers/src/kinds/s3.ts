import { join } from 'node:path'
import { curl, ensureCurl } from '../curl.ts'
import { ensureCondaPackages } from '../install/conda.ts'
import { installFolder } from '../install/once.ts'
import { HOST, PASSWORD, UnsupportedMachine, USER, type Command, type ServerKind } from '../kind.ts'
import { together } from '../shell.ts'

const VERSION = '4.18'
const INSTALL = `seaweedfs-${VERSION}`
const BUCKET = 'penstock'

/** The next seven ports are its own too. */
export const S3_PORT = 28333

export function signedCurl(...args: string[]): Command {
  const signing = ['--aws-sigv4', 'aws:amz:us-east-1:s3', '--header', 'x-amz-content-sha256: UNSIGNED-PAYLOAD']
  return curl(...signing, '--user', `${USER}:${PASSWORD}`, ...args)
}

export const s3: ServerKind = {
  scheme: 's3',
  database: BUCKET,
  url: ({ port }, path) => `s3://${USER}:${PASSWORD}@${path}?endpoint=http://${HOST}:${port}`,
  stopSignal: 'SIGTERM',
  crashSignal: 'SIGQUIT',
  async install() {
    if (process.arch !== 'x64') throw new UnsupportedMachine(`SeaweedFS ${VERSION} is packaged for x86-64 only.`)
    await ensureCurl()
    await ensureCondaPackages(INSTALL, [`seaweedfs=${VERSION}`])
  },
  files: () => ({
    's3.json': JSON.stringify({
      identities: [
        { name: USER, credentials: [{ accessKey: USER, secretKey: PASSWORD }], actions: ['Admin'] },
        { name: 'reader', credentials: [{ accessKey: 'reader', secretKey: PASSWORD }], actions: ['Read', 'List'] },
      ],
    }),
    'master/.keep': '',
    'volume/.keep': '',
    'filer/.keep': '',
  }),
  // Separate processes, because the all-in-one `weed server` leaves sockets in /tmp.
  serve({ folder, port }) {
    const address = (offset: number): string => `${HOST}:${port + offset}.${port + offset + 1}`
    const weed = (role: string, offset: number, flags: string): Command => ({
      file: join(installFolder(INSTALL), 'bin', 'weed'),
      args: [
        role,
        `-ip.bind=${HOST}`,
        `-port=${port + offset}`,
        `-port.grpc=${port + offset + 1}`,
        ...flags.split(' '),
      ],
      env: { TMPDIR: `${folder}/` },
    })
    const master = `-ip=${HOST} -master=${address(2)}`
    return together([
      weed('master', 2, `-ip=${HOST} -mdir=master -peers=none -telemetry=false -volumeSizeLimitMB=1024`),
      weed('volume', 4, `${master} -dir=volume -max=1000 -minFreeSpace=0 -preStopSeconds=0`),
      weed('filer', 6, `${master} -defaultStoreDir=filer -localSocket=filer.sock`),
      weed('s3', 0, `-filer=${address(6)} -config=s3.json -port.iceberg=0 -localSocket=s3.sock`),
    ])
  },
  // Making the bucket fails once it is there; the last address decides.
  probe: ({ port }) =>
    signedCurl('-XPUT', '-d', '', `http://${HOST}:${port}/${BUCKET}`, `http://${HOST}:${port}/${BUCKET}/.ready`),
}
