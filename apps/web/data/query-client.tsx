import { VisuallyHidden } from '@mantine/core'
import { notifications } from '@mantine/notifications'
import { toProblem, type Localized } from '@penstock/core'
import { ApiError } from '@penstock/studio/client'
import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { commonMessages } from '@/i18n/common.ts'
import { useLocale } from '@/i18n/locale-context.tsx'

/** For a mutation whose screen shows its error; any other's is shown as a toast. */
export const SHOWS_OWN_ERROR = { showsOwnError: true }

function Say({ text }: { text: Localized }): ReactNode {
  return text[useLocale().locale]
}

export function toastError(error: unknown): void {
  const { message, remedy } = toProblem(error)
  notifications.show({
    color: 'red',
    autoClose: 10_000,
    closeButtonProps: {
      children: (
        <VisuallyHidden>
          <Say text={commonMessages.close} />
        </VisuallyHidden>
      ),
    },
    title: <Say text={message} />,
    message: remedy && <Say text={remedy} />,
  })
}

export function toastDone(message: ReactNode, autoClose = 2_500): void {
  notifications.show({ color: 'green', autoClose, withCloseButton: false, message, role: 'status' })
}

export function createQueryClient(): QueryClient {
  // Reading the session again makes the shell ask for a sign-in.
  const noticeSignOut = (error: Error): void => {
    if (error instanceof ApiError && error.status === 401) void client.invalidateQueries({ queryKey: ['session'] })
  }
  const client = new QueryClient({
    queryCache: new QueryCache({ onError: noticeSignOut }),
    mutationCache: new MutationCache({
      onError: (error, _variables, _result, mutation) => {
        noticeSignOut(error)
        if (!mutation.meta?.showsOwnError) toastError(error)
      },
    }),
    defaultOptions: {
      // A studio on this machine answers even when the browser is offline.
      queries: {
        networkMode: 'always',
        retry: (failures, error) => failures < 1 && error instanceof ApiError && error.status === 0,
      },
      mutations: { networkMode: 'always' },
    },
  })
  return client
}
