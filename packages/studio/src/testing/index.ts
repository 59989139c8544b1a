export { ADMIN, CookieJar, refusalOf, runEnd, signedInClient } from './client.ts'
export { testStudio, type TestStudio } from './test-studio.ts'
