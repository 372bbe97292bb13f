import { commandIn, runCommand } from '../../src/agent/slash.ts';

/** Runs a slash command without sending the prompt that it may make. */
export async function runSlash(session, line) {
  const call = await commandIn(session, line);
  return call && runCommand(session, call);
}
