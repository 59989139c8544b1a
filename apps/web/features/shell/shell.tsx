'use client'

import { usePathname, useRouter } from 'next/navigation'
import { useEffect, type ReactNode } from 'react'
import { useSession } from '@/data/studio.ts'
import layout from '@/ui/layout.module.css'
import { Loaded } from '@/ui/loaded.tsx'
import { NavigationRail } from './navigation-rail.tsx'
import classes from './shell.module.css'

/** The frame of every page that needs a user. The API guards the data; this only leads to the sign-in. */
export function Shell({ children }: { children: ReactNode }): ReactNode {
  const session = useSession()
  const router = useRouter()
  const pathname = usePathname()
  const signedOut = session.data?.user === null
  useEffect(() => {
    if (!signedOut) return
    const here = pathname + location.search
    router.replace(here === '/' ? '/sign-in' : `/sign-in?next=${encodeURIComponent(here)}`)
  }, [signedOut, pathname, router])

  return (
    <div className={classes.shell}>
      <NavigationRail user={session.data?.user} />
      <main className={layout.column}>
        <Loaded query={session}>{({ user }) => user && children}</Loaded>
      </main>
    </div>
  )
}
