import { leavingServersAsFound } from '@penstock/servers'
import { runPlaywright } from './runners.ts'
import { build } from './step.ts'
import { conclude, failure } from './tally.ts'

const built = await build('web')
conclude(built ? await leavingServersAsFound(() => runPlaywright(process.argv.slice(2))) : failure('Build'))
