import * as z from 'zod'
import { byId, coreType, done, time, type Operations } from './operation.ts'

const file = z.object({ name: z.string(), size: z.number().describe('In bytes.'), modifiedAt: time })
export type LocalFile = z.output<typeof file>

const listing = z.object({
  folders: z.array(z.string()),
  files: z.array(file),
  more: z.boolean().describe('The folder holds more than one reply lists.'),
  maxUploadBytes: z.number(),
})
export type FileListing = z.output<typeof listing>

const inFolder = z.strictObject({
  folder: z.string().max(1_024).optional().describe("Within the connection's own, such as `in/2024`."),
})
const byName = inFolder.extend({ name: z.string().max(1_024) })

/** For connections to folders on the studio's own disk. */
export const fileOperations = {
  listFiles: {
    method: 'GET',
    path: '/connections/{id}/files',
    summary: 'List the files and folders in a folder; one that does not exist has none',
    params: byId,
    query: inFolder,
    response: listing,
  },
  uploadFile: {
    method: 'PUT',
    path: '/connections/{id}/file',
    summary: 'Upload a file, which appears whole or not at all; its folder is made if need be',
    params: byId,
    query: byName.extend({
      ifExists: z.enum(['refuse', 'replace']).default('refuse').describe('`refuse` answers 409.'),
    }),
    upload: true,
    response: file,
  },
  downloadFile: {
    method: 'GET',
    path: '/connections/{id}/file',
    summary: 'Download a file',
    params: byId,
    query: byName,
    response: coreType<Response>("The file's bytes."),
  },
  deleteFile: {
    method: 'DELETE',
    path: '/connections/{id}/file',
    summary: 'Delete a file, or an empty folder',
    params: byId,
    query: byName,
    response: done,
  },
} as const satisfies Operations
