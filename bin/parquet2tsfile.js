#!/usr/bin/env node
process.argv.splice(2, 0, 'parquet2tsfile')
require('./penstock.js')
