export function isPerTableSql(statement: string): boolean {
  return /@table\b/.test(statement)
}
