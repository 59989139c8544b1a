// Builds the web app with Next's telemetry off, in a way that works in every shell.
process.env.NEXT_TELEMETRY_DISABLED = '1'
process.argv.splice(2, 0, 'build')
await import('next/dist/bin/next')
