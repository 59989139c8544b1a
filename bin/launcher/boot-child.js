// The command line, on the project's Node, under a launcher that runs on another.
const { boot } = require('./boot.js')
const { onLauncherGone } = require('./supervise.js')

// A killed run must stop writing at once. The studio has processes of its own to end first.
onLauncherGone(() => process.kill(process.pid, process.argv[2] === 'start' ? 'SIGTERM' : 'SIGKILL'))
boot()
