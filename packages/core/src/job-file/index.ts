// Jobs as text. It is apart from the rest of core, so that only those who read or write one load a YAML parser.
export * from './completion.ts'
export * from './connections.ts'
export * from './faults.ts'
export * from './read.ts'
export { renameConnections } from './references.ts'
export * from './schema-walk.ts'
export * from './write.ts'
export { MAX_NESTING, MAX_TEXT_LENGTH, MAX_TEXT_VALUES, TOO_LONG } from './yaml-source.ts'
