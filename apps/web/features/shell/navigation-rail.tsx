import { Avatar, Menu, Text, UnstyledButton } from '@mantine/core'
import type { User } from '@penstock/studio/contract'
import {
  IconArrowsExchange,
  IconBell,
  IconCalendarTime,
  IconDatabase,
  IconHistory,
  IconLayoutDashboard,
  IconLogout,
  IconServer2,
  IconSettings,
} from '@tabler/icons-react'
import { useMutation } from '@tanstack/react-query'
import Link from 'next/link'
import { usePathname } from 'next/navigation'
import type { ReactNode } from 'react'
import { api } from '@/data/api.ts'
import { commonMessages } from '@/i18n/common.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Logo } from '@/ui/logo.tsx'
import { shellMessages } from './messages.ts'
import classes from './shell.module.css'

const SECTIONS = [
  { href: '/', name: 'overview', Icon: IconLayoutDashboard },
  { href: '/jobs', name: 'jobs', Icon: IconArrowsExchange },
  { href: '/scheduler', name: 'scheduler', Icon: IconCalendarTime },
  { href: '/runs', name: 'runs', Icon: IconHistory },
  { href: '/alerts', name: 'alerts', Icon: IconBell },
  { href: '/connections', name: 'connections', Icon: IconDatabase },
  { href: '/workers', name: 'workers', Icon: IconServer2 },
  { href: '/settings', name: 'settings', Icon: IconSettings },
] as const

function AccountMenu({ user }: { user: User }): ReactNode {
  const t = useMessages(shellMessages)
  // A full page load, so that nothing of this user's stays in memory.
  const signOut = useMutation({ mutationFn: () => api.signOut(), onSuccess: () => location.assign('/sign-in') })
  return (
    <Menu position="right-end" width={220}>
      <Menu.Target>
        <UnstyledButton aria-label={t.account} mt="auto">
          <Avatar name={user.name} color="water" size={32} />
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Text px="sm" pt={6} fw={500} truncate>
          {user.name}
        </Text>
        <Text px="sm" pb={6} size="xs" c="dimmed" truncate>
          {user.email}
        </Text>
        <Menu.Divider />
        <Menu.Item leftSection={<IconLogout size={15} />} onClick={() => signOut.mutate()}>
          {t.signOut}
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  )
}

export function NavigationRail({ user }: { user?: User | null }): ReactNode {
  const t = useMessages(shellMessages)
  const common = useMessages(commonMessages)
  const section = `/${usePathname().split('/')[1]}`
  return (
    <nav aria-label={t.navigation} className={classes.rail}>
      <Logo size={28} />
      {SECTIONS.map(({ href, name, Icon }) => (
        <Link key={href} href={href} className={classes.link} aria-current={href === section ? 'page' : undefined}>
          <Icon size={19} aria-hidden />
          {common[name]}
        </Link>
      ))}
      {user && <AccountMenu user={user} />}
    </nav>
  )
}
