import { basename, resolve } from 'node:path';
import type { Session } from '../../agent/session.ts';
import { isTestFile } from '../../services/code/languages.ts';
import { isVerifyingScript } from './commands.ts';
import type { Edits } from './edits.ts';

/** An added line that can switch a test off. */
const DISABLES =
  /skip|xfail|ignore|disabled|\.only\b|\b_?exit\b|^\s*(?:return\b|try\b|\/\*|"""|''')/i;
/** These say which tests run, among much else. */
const CONFIGURES_TESTS = /^(?:package\.json|makefile|pytest\.ini|tox\.ini)$/i;

/**
 * The changed tests that may be the only reason why `command` passes. Adding
 * tests beside a change to the code is not suspect.
 */
export async function weakenedTests(
  command: string,
  edits: Edits,
  { cwd, turn }: Session,
): Promise<string[]> {
  const changed = turn?.result.changedFiles ?? [];
  const isTest = (name: string): boolean =>
    isTestFile(name) || (isVerifyingScript(name) && command.includes(name));
  const onlyTests = changed.every(
    (name) => isTest(name) || CONFIGURES_TESTS.test(basename(name)),
  );
  const weakened: string[] = [];
  for (const name of onlyTests ? changed : changed.filter(isTest)) {
    const texts = await edits.textsOf(resolve(cwd, name));
    const [before, after = ''] = texts ?? [];
    // What a command did to a test is not known, so it is suspect.
    const isSuspect =
      !texts || (before !== undefined && (onlyTests || weakens(before, after)));
    if (isSuspect) weakened.push(name);
  }
  return weakened;
}

function weakens(before: string, after: string): boolean {
  const old = new Set(before.split(/\r?\n/));
  const now = new Set(after.split(/\r?\n/));
  return (
    old
      .difference(now)
      .values()
      .some((line) => !/\b(?:import|require)\b/.test(line)) ||
    now
      .difference(old)
      .values()
      .some((line) => DISABLES.test(line))
  );
}
