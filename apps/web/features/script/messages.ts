import { formatCount, say } from '@penstock/core'

export const scriptMessages = {
  sql: say('SQL script', 'SQL 脚本'),
  placeholder: say('INSERT INTO daily_totals SELECT …;', 'INSERT INTO daily_totals SELECT …;'),
  howItRuns: say(
    'Statements end with ; and run in order, in one session. The first that fails ends the run.',
    '语句以 ; 结尾，在同一会话中依次执行，遇到失败即停止。',
  ),
  retries: say(
    'A retry starts again from the first statement, so write a script that is safe to repeat.',
    '重试会从第一条语句重新开始，请确保脚本可以安全地重复执行。',
  ),
  rerun: say('Rerun', '重跑'),
  rerunHelp: say(
    'Every statement runs again, with the parameters that this run had.',
    '将使用本次运行的参数，重新执行所有语句。',
  ),
  statements: (count: number) =>
    say(count === 1 ? '1 statement' : `${formatCount(count)} statements`, `${formatCount(count)} 条语句`),
}
