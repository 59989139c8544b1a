import { optionFields, problemText, specOf, type TableOptions, type TransformNode } from '@penstock/core'
import { useMemo, useState, type ReactNode } from 'react'
import { connectionMessages } from '@/features/connections/messages.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import { Disclosure } from '@/ui/disclosure.tsx'
import { useSteady } from '@/ui/use-steady.ts'
import { formScope, problemsAt } from './form-scope.ts'
import { panelMessages } from './messages.ts'
import { NamesPicker } from './pickers.tsx'
import { OptionInputs } from './transform-input.tsx'
import type { Shapes } from './use-shapes.ts'

interface TransformFormProps {
  readonly node: TransformNode
  readonly shapes: Shapes
  readonly onChange: (node: TransformNode) => void
}

/** The settings of any transform, made from its schema. */
export function TransformForm({ node, shapes, onChange }: TransformFormProps): ReactNode {
  const t = useMessages(panelMessages)
  const { advanced } = useMessages(connectionMessages)
  const { locale } = useLocale()
  const { options = {}, only } = node
  const spec = specOf(node.transform)
  const fields = useMemo(() => optionFields(spec), [spec])
  const inputs = useSteady(shapes.data.inputs)
  const scope = useMemo(() => formScope(inputs, only), [inputs, only])
  const { problems } = shapes.data.nodes[node.id]!
  const folded = fields.filter((field) => field.advanced)
  const [open, setOpen] = useState(() => folded.some(({ name }) => options[name] !== undefined))
  const isOpen = open || folded.some(({ name }) => problemsAt(problems, ['options', name]).length > 0)
  const [onlyFault] = problemsAt(problems, ['only'])

  const shared = {
    form: { ...scope, problems, checking: shapes.isFetching },
    fields,
    path: ['options'],
    options,
    onChange: (changed: TableOptions): void => onChange({ ...node, options: changed }),
  }
  return (
    <>
      <OptionInputs {...shared} shows={(field) => !field.advanced} />
      {(only !== undefined || (scope.offers.table.size > 1 && spec.group !== 'tables')) && (
        <NamesPicker
          label={t.only}
          description={t.onlyHelp}
          placeholder={t.allTables}
          error={onlyFault && problemText(onlyFault, locale)}
          offers={scope.offers.table}
          value={only ?? []}
          onChange={(names) => onChange({ ...node, only: names.length > 0 ? names : undefined })}
        />
      )}
      {folded.length > 0 && (
        <Disclosure open={isOpen} onChange={setOpen}>
          {advanced}
        </Disclosure>
      )}
      {isOpen && <OptionInputs {...shared} shows={(field) => field.advanced === true} />}
    </>
  )
}
