import { join, resolve } from 'node:path';

/** The file or folder that a call names. */
export interface Target {
  /** Absolute. */
  path: string;
  /** As the model wrote it, for messages. */
  name: string;
  /** The session's record: real path to a hash of what the model last saw. */
  seen: Map<string, string>;
}

export function resolvePath(
  given: string,
  cwd: string,
  home: string | undefined,
): string {
  if (given.includes('\0')) throw new Error('A path cannot contain NUL.');
  if (!/^~($|[/\\])/.test(given)) return resolve(cwd, given);
  if (!home) throw new Error('There is no home folder. Give a full path.');
  return resolve(join(home, given.slice(1)));
}
