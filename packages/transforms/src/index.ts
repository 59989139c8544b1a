export type * from './contract.ts'
export { createTransformer } from './transformer.ts'
