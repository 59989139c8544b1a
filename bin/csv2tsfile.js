#!/usr/bin/env node
process.argv.splice(2, 0, 'csv2tsfile')
require('./penstock.js')
