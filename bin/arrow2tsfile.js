#!/usr/bin/env node
process.argv.splice(2, 0, 'arrow2tsfile')
require('./penstock.js')
