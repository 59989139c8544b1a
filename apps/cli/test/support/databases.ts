export * from '../../../../packages/runtime/test/support/databases.ts'
