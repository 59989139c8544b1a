// The build, as the leader of a process group under the launcher.
const { onLauncherGone, STOP_SIGNALS } = require('./supervise.js')

const endGroup = () => process.kill(-process.pid, 'SIGKILL')
onLauncherGone(endGroup)
for (const signal of STOP_SIGNALS) process.on(signal, endGroup)
require('./prepare.js')
