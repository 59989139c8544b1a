import { openStudio, readSettings } from '@penstock/studio'
import { createApi, type Api } from '@penstock/studio/server'

export const dynamic = 'force-dynamic'

// Made on the first request, so that a build needs no database.
let api: Api | undefined

function handle(request: Request): Promise<Response> {
  api ??= createApi(openStudio(readSettings(process.env)))
  return api(request)
}

export { handle as DELETE, handle as GET, handle as PATCH, handle as POST, handle as PUT }
