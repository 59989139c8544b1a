import { ActionIcon, Box, Menu, Text } from '@mantine/core'
import type { TableMapping } from '@penstock/core'
import {
  IconActivity,
  IconAlertTriangle,
  IconArrowUp,
  IconBan,
  IconChevronDown,
  IconClock,
  IconCpu,
  IconGripVertical,
  IconInfoSquareRounded,
  IconPencil,
  IconTable,
  IconTag,
} from '@tabler/icons-react'
import { useState, type DragEvent, type ReactNode } from 'react'
import { nameFinder } from '@/features/route/planned-tables.ts'
import { useLocale } from '@/i18n/locale-context.tsx'
import { useMessages } from '@/i18n/use-messages.ts'
import layout from '@/ui/layout.module.css'
import { VirtualList } from '@/ui/virtual-list.tsx'
import { roleMessages } from './messages.ts'
import { isSingle, keyRolesOf, type Item, type Role, type SeriesModel } from './role-model.ts'
import classes from './roles.module.css'

const ROW_HEIGHT = 32
/** More than these scroll within a zone of keys. */
const MOST_KEYS_SHOWN = 6

const ICONS = {
  device: IconCpu,
  table: IconTable,
  time: IconClock,
  tag: IconTag,
  attribute: IconInfoSquareRounded,
  measurement: IconActivity,
  out: IconBan,
}

interface RoleBoardProps {
  readonly model: SeriesModel
  readonly items: Readonly<Record<Role, readonly Item[]>>
  /** The last answer, which gives types and warnings. */
  readonly mapping: TableMapping | undefined
  readonly onMove: (item: Item, role: Role, before?: string) => void
  readonly onEdit: (item: Item) => void
}

const keyOf = ({ name, field }: Item): string => `${field ? 'field' : 'column'} ${name}`

/** A zone for each role. Fields are dragged between them, or moved with their menus. */
export function RoleBoard({ model, items, mapping, onMove, onEdit }: RoleBoardProps): ReactNode {
  const t = useMessages(roleMessages)
  const { locale } = useLocale()
  const [dragged, setDragged] = useState<Item>()
  const [over, setOver] = useState<Role>()
  // A field that moves is drawn anew, and the keyboard's focus has to follow it.
  const [followed, setFollowed] = useState<string>()
  const keyRoles = keyRolesOf(model)
  const lookOf = (role: Role): keyof typeof ICONS => (role === 'device' && model === 'table' ? 'table' : role)
  const withoutTime = model === 'tsfile' ? t.needsTime : t.noTimeHelp
  const findTarget = nameFinder(mapping?.target.columns ?? [])
  const warnings = new Map(mapping?.fields.map((field) => [field.target, field.warnings]))

  function endDrag(): void {
    setDragged(undefined)
    setOver(undefined)
  }
  function drop(event: DragEvent, role: Role, before?: string): void {
    event.preventDefault()
    event.stopPropagation()
    if (dragged && dragged.name !== before) onMove(dragged, role, before)
    endDrag()
  }

  function menu(item: Item): ReactNode {
    const { name, role } = item
    const above = role === 'tag' ? items.tag[items.tag.indexOf(item) - 1] : undefined
    const move = (to: Role, before?: string): void => {
      setFollowed(name)
      onMove(item, to, before)
    }
    return (
      <Menu>
        <Menu.Target>
          <ActionIcon
            size={24}
            aria-label={t.roleOf(name)}
            autoFocus={name === followed}
            onBlur={() => setFollowed(undefined)}
          >
            <IconChevronDown size={14} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Label>{t.moveTo}</Menu.Label>
          {[...keyRoles, 'measurement' as const, 'out' as const].map((to) => {
            const Icon = ICONS[lookOf(to)]
            return (
              <Menu.Item key={to} leftSection={<Icon size={15} />} disabled={to === role} onClick={() => move(to)}>
                {t[lookOf(to)]}
              </Menu.Item>
            )
          })}
          {role !== 'out' && <Menu.Divider />}
          {above && (
            <Menu.Item leftSection={<IconArrowUp size={15} />} onClick={() => move('tag', above.name)}>
              {t.moveUp}
            </Menu.Item>
          )}
          {role !== 'out' && (
            <Menu.Item leftSection={<IconPencil size={15} />} onClick={() => onEdit(item)}>
              {t.edit}
            </Menu.Item>
          )}
        </Menu.Dropdown>
      </Menu>
    )
  }

  function chip(item: Item): ReactNode {
    const { name, role, field, column } = item
    const target = role === 'out' ? undefined : findTarget(name)
    const warning =
      target &&
      warnings
        .get(target.name)
        ?.map((text) => text[locale])
        .join(' ')
    const origin =
      field?.constant !== undefined
        ? `= ${field.constant ?? 'NULL'}`
        : field?.source !== name && field && `← ${field.source}`
    return (
      <div
        className={classes.chip}
        draggable
        data-dragged={(dragged && keyOf(dragged) === keyOf(item)) || undefined}
        title={[name, origin, column?.nativeType, target && `→ ${target.nativeType}`].filter(Boolean).join(' ')}
        onDragStart={(event) => {
          event.dataTransfer.effectAllowed = 'move'
          event.dataTransfer.setData('text/plain', name)
          setDragged(item)
        }}
        onDragEnd={endDrag}
        onDrop={(event) => drop(event, role, name)}
      >
        <IconGripVertical size={13} color="var(--mantine-color-placeholder)" aria-hidden />
        <span className={classes.name}>{name}</span>
        {origin && <span className={classes.origin}>{origin}</span>}
        {warning && <IconAlertTriangle size={14} color="var(--warn)" role="img" title={warning} />}
        <span className={classes.type}>{role === 'out' ? column?.nativeType : target?.nativeType}</span>
        {menu(item)}
      </div>
    )
  }

  function zone(role: Role): ReactNode {
    const [look, own] = [lookOf(role), items[role]]
    const Icon = ICONS[look]
    const isKey = role !== 'measurement' && role !== 'out'
    const enter = (event: DragEvent): void => {
      if (!dragged) return
      event.preventDefault()
      setOver(role)
    }
    return (
      <section
        key={role}
        aria-label={t[look]}
        className={classes.zone}
        data-role={role}
        data-single={isSingle(role) || undefined}
        data-over={over === role || undefined}
        onDragEnter={enter}
        onDragOver={enter}
        onDragLeave={({ currentTarget, relatedTarget }) => {
          if (over === role && !currentTarget.contains(relatedTarget as Node | null)) setOver(undefined)
        }}
        onDrop={(event) => drop(event, role)}
      >
        <div className={classes.title} title={t[`${look}Help`]}>
          <Icon size={14} color={role === 'out' ? undefined : 'var(--accent)'} aria-hidden />
          {t[look]}
          {!isSingle(role) && own.length > 0 && (
            <Text span size="xs" c="dimmed">
              {own.length}
            </Text>
          )}
        </div>
        {own.length === 0 ? (
          <div className={classes.hint}>{role === 'time' ? withoutTime : t[`${look}Help`]}</div>
        ) : (
          <Box
            className={layout.column}
            flex={isKey ? `1 0 ${Math.min(own.length, MOST_KEYS_SHOWN) * ROW_HEIGHT}px` : undefined}
          >
            <VirtualList label={t[look]} items={own} rowHeight={ROW_HEIGHT} keyOf={keyOf}>
              {chip}
            </VirtualList>
          </Box>
        )}
      </section>
    )
  }

  return (
    <div className={classes.board} data-dragging={dragged ? true : undefined}>
      <div className={classes.keys}>{keyRoles.map(zone)}</div>
      {zone('measurement')}
      {zone('out')}
    </div>
  )
}
