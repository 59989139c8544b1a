import { Anchor, Text } from '@mantine/core'
import Link from 'next/link'
import type { ReactNode } from 'react'

/** The section that a page belongs to, drawn before its title. */
export function BackLink({ href, children }: { href: string; children: string }): ReactNode {
  return (
    <>
      <Anchor component={Link} href={href} c="dimmed" fz="md" flex="none">
        {children}
      </Anchor>
      <Text c="dimmed" aria-hidden>
        /
      </Text>
    </>
  )
}
