import { readFileSync, statSync } from 'node:fs';
import type { Diff } from '@agentclientprotocol/sdk';
import { applyPatch, parsePatch, reversePatch } from 'diff';
import { decodeText } from '../../platform/text.ts';

/** Which side of a change the file holds now. */
export type OnDisk = 'before' | 'after' | 'unknown';

const MAX_WHOLE_BYTES = 1 << 20;
/** Views cut a patch at 2,000 lines, and a line at about as many characters. */
const ABRIDGED = /^\\ More changes follow|^.{1900}/m;

/** The whole file if it can be had, else each hunk. None for an abridged patch. */
export async function diffsOf(
  path: string,
  patch: string,
  onDisk: OnDisk,
): Promise<Diff[]> {
  if (ABRIDGED.test(patch)) return [];
  const whole =
    onDisk !== 'unknown' &&
    (await wholeDiff(path, patch, onDisk).catch(() => undefined));
  if (whole) return [whole];
  return patch
    .split(/^@@.*\n/m)
    .slice(1)
    .map((hunk) => ({
      path,
      oldText: sideOf(hunk, '-'),
      newText: sideOf(hunk, '+'),
    }));
}

async function wholeDiff(
  path: string,
  patch: string,
  onDisk: OnDisk,
): Promise<Diff | undefined> {
  const [change] = parsePatch(patch);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!change || (stats && stats.size > MAX_WHOLE_BYTES)) return undefined;
  // Read before the first await: the next call may change the file again.
  const file = stats && (await decodeText(readFileSync(path)));
  const now = file?.text.replaceAll('\r\n', '\n') ?? '';
  const forward = onDisk === 'before';
  const other = applyPatch(now, forward ? change : reversePatch(change));
  if (other === false) return undefined;
  const [oldText, newText] = forward ? [now, other] : [other, now];
  return { path, oldText: oldText || null, newText };
}

function sideOf(hunk: string, mark: '-' | '+'): string {
  return hunk
    .split('\n')
    .filter((line) => line.startsWith(' ') || line.startsWith(mark))
    .map((line) => `${line.slice(1)}\n`)
    .join('');
}
