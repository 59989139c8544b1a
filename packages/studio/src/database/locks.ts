/** Keys of Postgres advisory locks. The first is the one that Prisma's own tools take. */
export const LOCKS = { migrations: 72_707_369, tree: 72_707_370, sampleData: 72_707_371, queue: 72_707_380 } as const
