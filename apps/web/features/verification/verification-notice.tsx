import { Button } from '@mantine/core'
import { differencesLeft } from '@penstock/core'
import type { RunProgress } from '@penstock/studio/contract'
import { useState, type ReactNode } from 'react'
import type { RunStarter } from '@/features/runs/run-starter.ts'
import { useMessages } from '@/i18n/use-messages.ts'
import { Notice } from '@/ui/notice.tsx'
import { verificationMessages } from './messages.ts'
import { RepairDialog } from './repair-dialog.tsx'
import { canRepair, differs, sumOf, tableCount } from './verified-tables.ts'

/** The verdict of a run that compared tables and has ended, with Repair where that would help. */
export function VerificationNotice({
  run: { id, tables },
  starter,
}: {
  run: RunProgress
  starter: RunStarter
}): ReactNode {
  const t = useMessages(verificationMessages)
  const [repairing, setRepairing] = useState(false)
  const differing = tables.filter(differs)
  const repairable = tables.filter(canRepair)
  const written = sumOf(tables, ({ repaired }) => repaired)
  const deleted = sumOf(tables, (verification) => verification.deleted)
  const mended = written + deleted > 0 && `${t.mended(written, deleted)} `
  if (differing.length === 0) {
    // Agreement is claimed only when every table was compared.
    if (!tables.every(({ verification }) => verification)) return null
    return (
      <Notice tone="good">
        {mended}
        {t.agree(sumOf(tables, ({ sourceRows }) => sourceRows))}
      </Notice>
    )
  }
  const repair = repairable.length > 0 && (
    <Button size="compact-sm" flex="none" disabled={starter.busy} onClick={() => setRepairing(true)}>
      {t.repair}
    </Button>
  )
  return (
    <>
      <Notice tone="warn" action={repair}>
        {mended}
        {t.found(sumOf(differing, differencesLeft), tableCount(differing))} {!repair && t.onlyUnfit}
      </Notice>
      {repairing && (
        <RepairDialog runId={id} tables={repairable} starter={starter} onClose={() => setRepairing(false)} />
      )}
    </>
  )
}
