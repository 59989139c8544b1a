import type { ColumnSchema } from '@penstock/core'
import type { PostgresSession } from './session.ts'
import { AS_TEXT, builtInType } from './types.ts'

export interface TypeUse {
  readonly oid: number
  readonly modifier: number
}

export type ResolvedType = Pick<ColumnSchema, 'type' | 'limits' | 'nativeType' | 'customType'>

/** Looks types up on the server, through domains and arrays down to the built-in ones. */
export async function resolveTypes(
  session: PostgresSession,
  uses: readonly TypeUse[],
): Promise<(use: TypeUse) => ResolvedType> {
  const pairs = [...new Set(uses.map(({ oid, modifier }) => `(${oid}::oid, ${modifier})`))]
  const values = `(values ${pairs.join(', ') || '(0::oid, 0)'}) as used (oid, modifier)`
  const names = await session.query(`select oid || ' ' || modifier, format_type(oid, modifier) from ${values}`)
  const rows = await session.query(
    `with recursive needed as (
       select oid from ${values}
       union select unnest(array[t.typbasetype, t.typelem]) from needed join pg_type t using (oid))
     select oid, typname, typnamespace = 'pg_catalog'::regnamespace, typbasetype, typtypmod,
       case when typname like '\\_%' and typdelim = ',' then typelem else 0 end,
       (select json_agg(enumlabel) from pg_enum where enumtypid = t.oid)
     from pg_type t where oid in (select oid from needed)`,
  )
  const nativeNames = new Map(names.map(([key, name]) => [key, String(name)]))
  const types = new Map(rows.map(([oid, ...row]) => [Number(oid), row]))

  const resolve = ({ oid, modifier }: TypeUse): Omit<ResolvedType, 'nativeType'> => {
    const [name, builtIn, base = '0', baseModifier, element = '0', labels] = types.get(oid) ?? []
    if (base !== '0') return { ...resolve({ oid: Number(base), modifier: Number(baseModifier) }), customType: true }
    if (element !== '0') {
      const { type, limits, customType } = resolve({ oid: Number(element), modifier })
      if (type.kind === 'array') return { ...AS_TEXT, customType }
      const outliers = [...(limits?.outliers ?? []), 'shaped-array' as const]
      return { type: { kind: 'array', element: type }, limits: { ...limits, outliers }, customType }
    }
    if (builtIn === 't') return builtInType(String(name), modifier)
    const limits = labels ? { labels: JSON.parse(labels) as string[] } : AS_TEXT.limits
    return { type: AS_TEXT.type, limits, customType: true }
  }
  return (use) => ({ ...resolve(use), nativeType: nativeNames.get(`${use.oid} ${use.modifier}`) ?? 'text' })
}

/** The result columns of a select that has `limit 0`. */
export async function describeSelect(session: PostgresSession, select: string): Promise<ColumnSchema[]> {
  const fields = (await session.fields(select)).map(({ name, dataTypeID, dataTypeModifier }) => ({
    name,
    oid: dataTypeID,
    modifier: dataTypeModifier,
  }))
  const typeOf = await resolveTypes(session, fields)
  return fields.map((field) => ({ name: field.name, nullable: true, ...typeOf(field) }))
}
