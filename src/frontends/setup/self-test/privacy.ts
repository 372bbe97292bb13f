import { hostname } from 'node:os';
import { basename } from 'node:path';
import { head, oneLine } from '../../../platform/clip.ts';
import type { Environment } from '../../../platform/host.ts';

const MAX_CHARS = 400;
/** A path may hold spaces, so it runs to a double quote, a colon and space, or the line's end. */
const PATH_OR_ADDRESS =
  /(?<![\w.])(?:[a-z]+:\/\/|[a-z]:[\\/]|\\\\|~?\/(?=\S))(?:(?!: )[^"\r\n])*/gi;

/** An error's text without paths, addresses, or the names of the user and the computer. */
export function withoutPrivate(text: string, env: Environment): string {
  const home = env.HOME ?? env.USERPROFILE ?? '';
  const { USER, LOGNAME, USERNAME, USERDOMAIN } = env;
  const names = [
    hostname(),
    basename(home),
    USER,
    LOGNAME,
    USERNAME,
    USERDOMAIN,
  ]
    .flatMap((name) => (name ? RegExp.escape(name) : []))
    .sort((a, b) => b.length - a.length);
  const anyName = new RegExp(`(?<![a-z])(?:${names.join('|')})(?![a-z])`, 'gi');
  const masked = text
    .replace(PATH_OR_ADDRESS, '<path>')
    .replace(anyName, '<name>');
  return head(oneLine(masked), MAX_CHARS);
}
