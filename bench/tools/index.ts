import type { Tool } from '../work.ts'
import { apitap } from './apitap.ts'
import { floor } from './floor.ts'
import { penstockCli } from './penstock-cli.ts'
import { penstockStudio } from './penstock-studio.ts'
import { pgloader } from './pgloader.ts'

export const TOOLS = { cli: penstockCli, studio: penstockStudio, floor, pgloader, apitap } satisfies Record<
  string,
  Tool
>

export type ToolName = keyof typeof TOOLS
