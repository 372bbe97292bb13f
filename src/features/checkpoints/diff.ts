import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { structuredPatch } from 'diff';
import { decodeText } from '../../platform/text.ts';
import { hunkHeader } from '../../protocol/hunk.ts';
import type { View } from '../../protocol/view.ts';
import { Pace } from './pace.ts';
import { namesOf } from './report.ts';
import {
  type FileChange,
  type FileState,
  gitFolderOf,
  isSame,
  type State,
  stateNow,
} from './state.ts';
import type { Store } from './store.ts';

const MAX_BYTES = 2 << 20;
const TIME_LIMIT_MS = 500;

/** From each `before` to what is there now. */
export async function diffViews(
  store: Store,
  changes: FileChange[],
): Promise<View[]> {
  const views: View[] = [];
  const pace = new Pace();
  for (const { path, before } of changes) {
    if (gitFolderOf(path)) continue;
    const now = await stateNow(store.root, path, pace);
    if (isSame(before, now)) continue;
    const patch = patchOf(
      await textIn(before, (state) => store.copies.readWhole(state)),
      await textIn(now, () => readFile(resolve(store.root, path))),
    );
    views.push(
      patch
        ? { kind: 'diff', path, patch }
        : {
            kind: 'text',
            text: `${namesOf([path])}: ${label(before)} → ${label(now)}`,
          },
    );
  }
  return views;
}

async function textIn(
  state: State,
  read: (state: FileState) => Promise<Buffer | undefined>,
): Promise<string | undefined> {
  if (state.kind === 'absent') return '';
  const bytes =
    state.kind === 'file' && state.size <= MAX_BYTES && (await read(state));
  if (!bytes) return undefined;
  const text = (await decodeText(bytes).catch(() => undefined))?.text;
  return text?.includes('\0') ? undefined : text;
}

function patchOf(
  before: string | undefined,
  after: string | undefined,
): string | undefined {
  if (before === undefined || after === undefined) return undefined;
  return structuredPatch('', '', before, after, '', '', {
    context: 3,
    timeout: TIME_LIMIT_MS,
  })
    ?.hunks.flatMap((hunk) => [hunkHeader(hunk), ...hunk.lines])
    .join('\n');
}

function label(state: State): string {
  if (state.kind === 'file')
    return `${state.size} bytes, mode ${state.mode.toString(8)}`;
  if (state.kind === 'folder') return `folder, mode ${state.mode.toString(8)}`;
  return state.kind === 'link'
    ? `link to ${namesOf([state.target])}`
    : state.kind;
}
