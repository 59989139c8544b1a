import { Box, Select, Text, Tooltip } from '@mantine/core'
import type { Preview } from '@penstock/core'
import { Fragment, useState, type ReactNode } from 'react'
import { useMessages } from '@/i18n/use-messages.ts'
import { Clipped } from '@/ui/clipped.tsx'
import { axisOf, chartOf, measurementsOf, type Chart } from './chart-model.ts'
import classes from './chart.module.css'
import { seriesMessages } from './messages.ts'

const COLORS = [
  'var(--accent)',
  'light-dark(#c2570c, #ffa45c)',
  'var(--good)',
  'light-dark(#a0329a, #e599f7)',
  'light-dark(#0b7f8c, #5fd4e0)',
  'var(--bad)',
  'light-dark(#857000, #e6d35a)',
  'light-dark(#5b6675, #aab4c2)',
]

function Plot({ chart: { lines, from, through }, measurement }: { chart: Chart; measurement: string }): ReactNode {
  const t = useMessages(seriesMessages)
  const values = lines.flatMap(({ runs }) => runs.flat()).map(({ value }) => value)
  if (values.length === 0)
    return (
      <Text c="dimmed" m="auto">
        {t.noValues}
      </Text>
    )
  const axis = axisOf(Math.min(...values), Math.max(...values))
  const [low, high] = [axis[0]! / 2, axis.at(-1)! / 2]
  // In halves, since the whole span of a double is more than one holds.
  const yOf = (value: number): number => (100 * (high - value / 2)) / (high - low) || 0
  return (
    <div role="img" aria-label={t.chartOf(measurement)} className={classes.plot}>
      <div className={classes.values}>
        {axis.map((value) => (
          <span key={value}>{value}</span>
        ))}
      </div>
      <div className={classes.area}>
        <svg viewBox="0 0 100 100" preserveAspectRatio="none">
          {axis.map((value) => (
            <line key={value} x2={100} y1={yOf(value)} y2={yOf(value)} stroke="var(--line)" />
          ))}
          {lines.map(({ device, runs }, place) => (
            <g key={place} data-device={device} style={{ stroke: COLORS[place] }} strokeWidth={1.5}>
              {runs.map((run, index) => (
                <polyline key={index} points={run.map(({ x, value }) => `${100 * x},${yOf(value)}`).join(' ')} />
              ))}
            </g>
          ))}
        </svg>
        {lines.map(({ device, runs }, place) => (
          <Fragment key={place}>
            {runs.flat().map(({ x, value, time, text }, index) => (
              <Tooltip
                key={index}
                openDelay={0}
                label={
                  <>
                    <b>{text}</b> · {time}
                    <div>{device}</div>
                  </>
                }
              >
                <span
                  className={classes.point}
                  style={{ left: `${100 * x}%`, top: `${yOf(value)}%`, color: COLORS[place] }}
                />
              </Tooltip>
            ))}
          </Fragment>
        ))}
      </div>
      <div className={classes.times}>
        {[...new Set([from, through])].map((time) => (
          <span key={time}>{time?.replace(' ', '\n')}</span>
        ))}
      </div>
    </div>
  )
}

/** One numeric measurement of a preview over time, with a line for each device. Nothing, where there is none. */
export function SeriesChart({ preview }: { preview: Preview }): ReactNode {
  const t = useMessages(seriesMessages)
  const [chosen, setChosen] = useState<string | null>(null)
  const names = measurementsOf(preview).map(({ name }) => name)
  const hasValues = (name: string): boolean => {
    const place = preview.columns.findIndex((column) => column.name === name)
    return preview.rows.some((row) => row[place] !== null)
  }
  const measurement = names.find((name) => name === chosen) ?? names.find(hasValues) ?? names[0]
  if (measurement === undefined) return null
  const chart = chartOf(preview, measurement)
  const lines = chart.lines.slice(0, COLORS.length)
  return (
    <section aria-label={t.chart} className={classes.chart}>
      <Select
        size="xs"
        maw={240}
        aria-label={t.measurement}
        data={names}
        value={measurement}
        allowDeselect={false}
        searchable={names.length > 10}
        limit={200}
        onChange={setChosen}
      />
      <Plot chart={{ ...chart, lines }} measurement={measurement} />
      {preview.series?.device.length !== 0 && (
        <ul aria-label={t.devices} className={classes.legend}>
          {lines.map(({ device }, place) => (
            <li key={place}>
              <Box w={12} h={3} flex="none" style={{ background: COLORS[place] }} />
              <Clipped>{device}</Clipped>
            </li>
          ))}
          {chart.lines.length > lines.length && (
            <li>
              <Clipped dimmed>{t.moreDevices(chart.lines.length - lines.length)}</Clipped>
            </li>
          )}
        </ul>
      )}
    </section>
  )
}
