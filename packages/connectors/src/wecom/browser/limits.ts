// What WeCom allows a group robot.
export const MAX_TEXT_BYTES = 2_048
export const MESSAGES_PER_MINUTE = 20
/** With a margin, since the robot counts a message when it arrives and we when it leaves. */
export const MINUTE_MILLISECONDS = 62_000
