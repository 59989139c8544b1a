import { Button, Stack } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { SHOWS_OWN_ERROR } from '@/data/query-client.tsx'
import { ErrorNotice } from './loaded.tsx'

interface RequestFormProps {
  readonly submitLabel: string
  /** Gets a reader of the named inputs. */
  readonly send: (field: (name: string) => string) => Promise<void>
  readonly children: ReactNode
}

/** A form of plain inputs, which the browser validates and a password manager can fill. */
export function RequestForm({ submitLabel, send, children }: RequestFormProps): ReactNode {
  const request = useMutation({
    meta: SHOWS_OWN_ERROR,
    mutationFn: async (form: HTMLFormElement) => {
      const values = new FormData(form)
      await send((name) => {
        const value = values.get(name)
        return typeof value === 'string' ? value : ''
      })
      form.reset()
    },
  })
  return (
    <form
      method="post"
      onSubmit={(event) => {
        event.preventDefault()
        request.mutate(event.currentTarget)
      }}
    >
      <Stack gap="sm">
        {children}
        <ErrorNotice error={request.error} />
        <Button type="submit" h={32} mt={4} loading={request.isPending}>
          {submitLabel}
        </Button>
      </Stack>
    </form>
  )
}
