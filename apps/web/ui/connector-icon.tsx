import {
  createReactComponent,
  IconActivity,
  IconBrandMysql,
  IconBrandWechat,
  IconBucket,
  IconDatabase,
  IconDice5,
  IconEye,
  IconFolder,
  IconHexagons,
  IconServer2,
  IconWorld,
  type TablerIcon,
} from '@tabler/icons-react'
import type { ReactNode } from 'react'

const IconElephant = createReactComponent('outline', 'elephant', 'Elephant', [
  [
    'path',
    {
      key: 'head',
      d: 'M10 14.5c-1.8-.8-2.8-2.7-2.8-5.5c0-3 1.8-5 4.8-5s4.8 2 4.8 5c0 2.8-1 4.7-2.8 5.5v4a2.5 2.5 0 0 1-2.5 2.5h-1.5z',
    },
  ],
  [
    'path',
    {
      key: 'ears',
      d: 'M9 5c-3.5-2-7-.5-7 3c0 3 1.5 6.5 3.5 6.5c1 0 2-.8 2.7-1.7M15 5c3.5-2 7-.5 7 3c0 3-1.5 6.5-3.5 6.5c-1 0-2-.8-2.7-1.7',
    },
  ],
  ['path', { key: 'eyes', d: 'M10.2 9v.5M13.8 9v.5' }],
])

const LOOKS: Readonly<Record<string, { readonly Icon: TablerIcon; readonly color: string }>> = {
  mysql: { Icon: IconBrandMysql, color: 'light-dark(#00758f, #4fc0d8)' },
  postgres: { Icon: IconElephant, color: 'light-dark(#336791, #86b4e0)' },
  hive: { Icon: IconHexagons, color: 'light-dark(#a87400, #f0c440)' },
  iotdb: { Icon: IconActivity, color: 'light-dark(#8e2a82, #e08fd6)' },
  cassandra: { Icon: IconEye, color: 'light-dark(#1279a0, #6cc3e6)' },
  wecom: { Icon: IconBrandWechat, color: 'light-dark(#1668dc, #6cacff)' },
  file: { Icon: IconFolder, color: 'light-dark(#5b6675, #aab4c2)' },
  hdfs: { Icon: IconServer2, color: 'light-dark(#b4570b, #f2a15c)' },
  http: { Icon: IconWorld, color: 'light-dark(#0b7f72, #5fd0c1)' },
  generator: { Icon: IconDice5, color: 'light-dark(#6741d9, #b197fc)' },
  s3: { Icon: IconBucket, color: 'light-dark(#3f8624, #84c96a)' },
}

export function ConnectorIcon({ connector, size = 18 }: { connector?: string; size?: number }): ReactNode {
  const { Icon, color } = LOOKS[connector ?? ''] ?? { Icon: IconDatabase, color: 'var(--mantine-color-dimmed)' }
  return <Icon size={size} style={{ color }} aria-hidden />
}
