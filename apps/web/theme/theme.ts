import { createTheme, type CSSVariablesResolver } from '@mantine/core'

export const theme = createTheme({
  primaryColor: 'water',
  primaryShade: { light: 7, dark: 6 },
  colors: {
    water: [
      '#edf5ff',
      '#dceaff',
      '#b8d4fd',
      '#8fbbfa',
      '#6ba4f6',
      '#488cee',
      '#2a72dd',
      '#1d64cf',
      '#1753ad',
      '#15458c',
    ],
    gray: [
      '#f8f9fb',
      '#f1f3f6',
      '#e6e9ee',
      '#dadee5',
      '#c9ced7',
      '#9ba3b0',
      '#646d7c',
      '#48505d',
      '#303641',
      '#1c2028',
    ],
    dark: [
      '#dfe2e8',
      '#bcc2cc',
      '#959daa',
      '#6f7785',
      '#363b45',
      '#2a2f38',
      '#20242b',
      '#17191f',
      '#121419',
      '#0d0f12',
    ],
  },
  black: '#1c2028',
  fontFamily:
    "'Inter Variable', system-ui, 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', 'Noto Sans SC', sans-serif",
  fontFamilyMonospace: "ui-monospace, 'SF Mono', 'Cascadia Mono', Menlo, Consolas, 'DejaVu Sans Mono', monospace",
  fontSizes: { xs: '0.75rem', sm: '0.8125rem', md: '0.875rem', lg: '1rem', xl: '1.25rem' },
  headings: {
    fontWeight: '600',
    sizes: {
      h1: { fontSize: '1.125rem', lineHeight: '1.4' },
      h2: { fontSize: '0.875rem', lineHeight: '1.4' },
      h3: { fontSize: '0.8125rem', lineHeight: '1.4' },
    },
  },
  defaultRadius: 6,
  cursorType: 'pointer',
  respectReducedMotion: true,
  components: {
    ActionIcon: { defaultProps: { variant: 'subtle', color: 'gray', size: 26 } },
    Badge: { defaultProps: { variant: 'light', radius: 'sm', tt: 'none', fw: 500, fz: 11, px: 6, lts: 0 } },
    Button: { defaultProps: { size: 'xs', fz: 'sm', fw: 500 } },
    Checkbox: { defaultProps: { size: 'xs' } },
    InputWrapper: { defaultProps: { inputWrapperOrder: ['label', 'input', 'description', 'error'] } },
    Menu: { defaultProps: { shadow: 'md', position: 'bottom-end', transitionProps: { duration: 0 } } },
    Text: { defaultProps: { size: 'sm' } },
    Tooltip: {
      defaultProps: { openDelay: 250, fz: 'xs', multiline: true, maw: 380, events: { hover: true, focus: true } },
    },
  },
})

/** The colours that our own styles use, each readable as text on the page in its scheme. */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--line': 'var(--mantine-color-gray-2)',
    '--sunken': 'var(--mantine-color-gray-0)',
    '--hover': 'var(--mantine-color-gray-1)',
    '--accent': 'var(--mantine-color-water-7)',
    '--accent-wash': 'var(--mantine-color-water-0)',
    '--good': '#187a44',
    '--warn': '#a35c00',
    '--bad': '#c92a2a',
    '--mantine-color-error': 'var(--bad)',
  },
  dark: {
    '--line': 'var(--mantine-color-dark-5)',
    '--sunken': 'var(--mantine-color-dark-8)',
    '--hover': 'var(--mantine-color-dark-6)',
    '--accent': 'var(--mantine-color-water-4)',
    '--accent-wash': '#1a2940',
    '--good': '#58c98a',
    '--warn': '#f0b355',
    '--bad': '#ff8787',
    '--mantine-color-error': 'var(--bad)',
  },
})
