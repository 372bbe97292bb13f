import { announceDecision } from '../../agent/decision.ts';
import { callTool } from '../../agent/pipeline.ts';
import type { Session } from '../../agent/session.ts';
import { messageOf } from '../../platform/errors.ts';
import { resolvePath } from '../../platform/paths.ts';
import { type ContentPart, note, textOf } from '../../protocol/message.ts';
import { formatOf } from '../../services/documents/formats.ts';
import { isKnownTextOnly, loadImage } from '../../services/documents/image.ts';
import {
  allow,
  deny,
  type Verdict,
} from '../../services/permission/verdict.ts';
import { statIfPresent } from './lookup.ts';

const MAX_FILES = 20;
/** Piped text may hold any number of words with an `@`. */
const MAX_MENTIONS = 200;
/** All the text that is attached may be as long as this many tool results. */
const MAX_RESULTS = 2;

const MENTION =
  /(?<![\w@/.-])@(?:"([^"\n]{1,1024})"|'([^'\n]{1,1024})'|((?:\\ |[^\s@]){1,1024}))/g;
/** Where a bare name may end, since punctuation or Chinese can follow it at once. */
const NAME_END = /(?<=[\w/])(?![\w/-]|\.\w)|$/g;

/** The files that a prompt names with `@`. Anything else stays text. */
export async function attachMentioned(
  prompt: string,
  session: Session,
  home: string | undefined,
): Promise<ContentPart[]> {
  const parts: ContentPart[] = [];
  const paths = new Set<string>();
  let room = session.resultLimit * MAX_RESULTS;
  for (const [, double, single, bare = ''] of prompt
    .matchAll(MENTION)
    .take(MAX_MENTIONS)) {
    const quoted = double ?? single;
    const found = await firstFile(
      quoted ? [quoted] : readingsOf(bare),
      session.cwd,
      home,
    );
    if (!found || paths.has(found.path)) continue;
    const { name, path } = found;
    try {
      if (paths.add(path).size > MAX_FILES)
        throw new Error(`a prompt takes at most ${MAX_FILES} files.`);
      const verdict = await verdictOn(path, session);
      const isAllowed = verdict.decision === 'allow';
      const isImage = formatOf(name) === 'image';
      const accesses = [{ kind: 'read', path } as const];
      // Text is read by a call, which announces its own decision.
      if (isImage || !isAllowed)
        await announceDecision(
          session,
          { tool: 'Read', input: { file_path: name }, accesses },
          verdict,
        );
      if (!isAllowed) throw new Error(`${verdict.reason}.`);
      if (isImage) {
        parts.push(...(await image(name, path, session)));
        continue;
      }
      const text = await read(name, session);
      room -= text.length;
      if (room < 0)
        throw new Error('the files before it fill the room that there is.');
      parts.push(note(`Attached ${name}:\n${text}`));
    } catch (error) {
      const text = `${name} is not attached: ${messageOf(error)}`;
      session.notify('warning', text);
      parts.push(note(text));
    }
  }
  return parts;
}

/** Longest first. */
function readingsOf(bare: string): string[] {
  const name = bare.replaceAll('\\ ', ' ');
  const ends = [...name.matchAll(NAME_END).take(20)];
  return ends.map(({ index }) => name.slice(0, index)).reverse();
}

/** A folder counts only with its slash, or `@types` in prose would list one. */
async function firstFile(
  names: string[],
  cwd: string,
  home: string | undefined,
): Promise<{ name: string; path: string } | undefined> {
  for (const name of names) {
    try {
      const path = resolvePath(name, cwd, home);
      const stats = await statIfPresent(path);
      if (stats?.isFile() || (stats?.isDirectory() && name.endsWith('/')))
        return { name, path };
    } catch {
      // It is too long or too odd to be a path.
    }
  }
}

/** To name a file at the terminal is to approve it, unless it is a secret. */
async function verdictOn(
  path: string,
  { permissions, setup }: Session,
): Promise<Verdict> {
  const verdict = await permissions.judge('Read', [{ kind: 'read', path }]);
  const { decision } = verdict;
  if (decision === 'deny' || (decision === 'ask' && !setup.atTerminal))
    return verdict;
  if (!permissions.mayRead(path)) return deny('it is a protected file');
  return decision === 'ask' ? allow({ source: 'user' }) : verdict;
}

async function image(
  name: string,
  path: string,
  { model }: Session,
): Promise<ContentPart[]> {
  if (isKnownTextOnly(model.name))
    throw new Error(`${model.name} takes text only.`);
  const { part, caption } = await loadImage(path);
  return [note(`Attached ${name}: ${caption}`), part];
}

/** Through the pipeline, so that hooks can refuse it and keys are hidden. */
async function read(file_path: string, session: Session): Promise<string> {
  if (!session.turn) throw new Error('no turn is running.');
  const result = await callTool(
    session,
    session.turn,
    'Read',
    { file_path },
    { named: true },
  );
  if (result.isError) throw new Error(textOf(result));
  return textOf(result);
}
