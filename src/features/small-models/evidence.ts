import { resolve } from 'node:path';
import { perSession } from '../../agent/extension.ts';
import { callTool } from '../../agent/pipeline.ts';
import { filesNamedIn, isReadable } from '../../agent/project-files.ts';
import type { Session } from '../../agent/session.ts';
import type { Turn } from '../../agent/turn.ts';
import { textOf } from '../../protocol/message.ts';
import { codeBlock } from '../../protocol/words.ts';
import { isTestFile } from '../../services/code/languages.ts';
import { intentOf } from '../../services/intent/index.ts';
import { canUse } from './format.ts';
import { creationRequest, findFilesToCreate } from './new-files.ts';
import { ANSWER_REQUEST, FILE_LIST, showFile, unnumbered } from './plain.ts';
import { type Lines, type Suspect, Suspects } from './suspects.ts';

/** A CPU reads this many characters in about half a minute. */
const MAX_CHARS = 5000;
/** A longer file is shown by its functions. */
const MAX_WHOLE_CHARS = 2500;
const MAX_WHOLE_TEST_CHARS = 1200;
const MAX_SUSPECTS = 5;
const MAX_LISTED_FILES = 40;
/** The lines of a long test that lead up to its failure. */
const TEST_LINES = 8;

const FIX_REQUEST =
  'Say in one sentence what is wrong in the code, then give only the corrected function, without comments or docstring.';

const ABOUT_PROJECT = /\b(?:project|repo\w*|code\w*|folder|files)\b|项目/i;
const MANUALS = "From the user's manuals:";
const MANUALS_REQUEST =
  'Answer the question in a sentence or two, and name the file that says so.';

/** The files that the evidence has shown, latest first. */
const shownBy = perSession((): string[] => []);

/** The files that the model has seen, latest first. */
export function shownFiles(session: Session): string[] {
  const seen = session.context
    .messages()
    .flatMap((one) =>
      one.role === 'tool' && !one.isError
        ? (one.changed ?? ((one.name === 'Read' && one.title) || []))
        : [],
    );
  return [...new Set([...shownBy(session), ...seen.reverse()])];
}

/** What the model would otherwise spend its first replies on finding. */
export async function gatherEvidence(
  session: Session,
): Promise<string | undefined> {
  const { turn } = session;
  if (!turn) return undefined;
  const prompt = turn.prompts.join('\n');
  const { checkOutput: failure, attempt } = turn;
  const missing = await findFilesToCreate(prompt, session, turn);
  const named = filesNamedIn(
    [prompt, turn.result.check?.command, failure].join('\n'),
    session,
  ).filter((path) => !prompt.includes(`@${path}`));
  const suspects = (
    await new Suspects(session, turn).find(prompt, named)
  ).slice(0, MAX_SUSPECTS);

  // A small model copies a bug that it sees, but may well write the function rightly.
  const rewritable = suspects.filter(
    (one) => one.rewritable && !isTestFile(one.path),
  );
  const isRewrite = failure !== undefined && attempt > 0 && attempt % 3 !== 0;
  const hidden = isRewrite
    ? rewritable[Math.floor(attempt / 3) % rewritable.length]
    : undefined;

  const paths = [...new Set([...named, ...suspects.map(({ path }) => path)])];
  const views = await viewsOf(paths, suspects, hidden, session, turn);
  shownBy(session).splice(0, Infinity, ...views.keys());
  // Tests come first, as they stay the same in the server's cache when a body is hidden.
  const files = [...views]
    .sort(([a], [b]) => Number(isTestFile(b)) - Number(isTestFile(a)))
    .map(([path, text]) => showFile(path, text));
  if (hidden && views.has(hidden.path))
    return [...files, rewriteRequest(hidden, attempt)].join('\n\n');

  const hasSource = views.keys().some((path) => !isTestFile(path));
  const isFirst = session.context.messages().length === 1;
  const isFix = failure !== undefined || intentOf(prompt).onlyFix;
  const isLost = isFix ? !hasSource : views.size === 0;
  const isQuestion = isLost && !isFix && intentOf(prompt).question;
  if (isQuestion && canUse('KnowledgeSearch', session)) {
    const { passagesOn } = await import('./passages.ts');
    const passages = await passagesOn(prompt, session, turn);
    if (passages.length > 0)
      return [MANUALS, ...passages, MANUALS_REQUEST].join('\n\n');
  }
  // Shown other files' names, it changes those too.
  const needsList = missing.length === 0 || ABOUT_PROJECT.test(prompt);
  return [
    isLost && isFirst && needsList && (await listing(session, turn)),
    ...files,
    failure !== undefined &&
      `\`${turn.result.check?.command}\` fails:\n${codeBlock(failure)}`,
    failure !== undefined && hasSource && `The test is right. ${FIX_REQUEST}`,
    failure === undefined && isFix && hasSource && FIX_REQUEST,
    isFix &&
      !hasSource &&
      'Find the code at fault first, with one SEARCH or READ line.',
    // Told only how to act, a small model reads a made-up file to learn what 2+2 is.
    isQuestion && ANSWER_REQUEST,
    missing.length > 0 && creationRequest(missing),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** Asked in the same words again, a model writes much the same code. */
function rewriteRequest({ name }: Suspect, attempt: number): string {
  const how =
    attempt === 1
      ? 'Reply with only its code'
      : 'First say in two or three sentences what it must do, special cases included. Then give its code';
  return `Write the function ${name} anew, so that it does what its description says and passes the test. ${how}, without comments or docstring.`;
}

/** Each file whole or by its suspects, for as long as there is room. */
async function viewsOf(
  paths: string[],
  suspects: Suspect[],
  hidden: Suspect | undefined,
  session: Session,
  turn: Turn,
): Promise<Map<string, string>> {
  const views = new Map<string, string>();
  let room = Math.min(MAX_CHARS, session.resultLimit);
  const show = async (path: string, ranges: Lines[]): Promise<void> => {
    const gap = hidden?.path === path ? hidden.rewritable : undefined;
    const text = await readLines(path, ranges, gap, session, turn);
    if (!text || text.length > room) return;
    room -= text.length;
    views.set(path, views.has(path) ? `${views.get(path)}\n\n${text}` : text);
  };
  const isShort = (path: string): boolean =>
    Bun.file(resolve(session.cwd, path)).size <=
    (isTestFile(path) ? MAX_WHOLE_TEST_CHARS : MAX_WHOLE_CHARS);
  for (const path of paths.filter(isShort))
    await show(path, [[1, MAX_WHOLE_CHARS]]);
  const whole = new Set(views.keys());
  for (const suspect of suspects)
    if (!whole.has(suspect.path)) await show(suspect.path, rangesOf(suspect));
  for (const path of paths) {
    const fits = Bun.file(resolve(session.cwd, path)).size <= room;
    if (!views.has(path) && fits) await show(path, [[1, MAX_CHARS]]);
  }
  return views;
}

function rangesOf({ path, lines: [first, last], failsAt }: Suspect): Lines[] {
  if (!failsAt || !isTestFile(path)) return [[first, last]];
  const end = Math.min(last, failsAt + 2);
  return failsAt - TEST_LINES <= first + 1
    ? [[first, end]]
    : [[failsAt - TEST_LINES, end]];
}

/** Through Read, so that its rules and the user's hooks hold. */
async function readLines(
  path: string,
  ranges: Lines[],
  gap: Lines | undefined,
  session: Session,
  turn: Turn,
): Promise<string | undefined> {
  if (!(await isReadable(path, session))) return undefined;
  const pieces: string[] = [];
  for (const [offset, last] of ranges) {
    const input = { file_path: path, offset, limit: last - offset + 1 };
    const result = await callTool(session, turn, 'Read', input, {
      optional: true,
    });
    if (result.isError) return undefined;
    const lines = textOf(result)
      .split('\n')
      .filter((line) => {
        const number = Number(/^\d+(?=\t)/.exec(line));
        return number > 0 && !(gap && number >= gap[0] && number <= gap[1]);
      });
    pieces.push(unnumbered(lines.join('\n')));
  }
  return pieces.join('\n');
}

async function listing(
  session: Session,
  turn: Turn,
): Promise<string | undefined> {
  const result = await callTool(
    session,
    turn,
    'Glob',
    { pattern: '**/*' },
    { optional: true },
  );
  const all = filesNamedIn(textOf(result), session).filter(
    (path) => !path.endsWith('.pyc'),
  );
  if (result.isError || all.length === 0) return undefined;
  const depth = (path: string): number => path.split('/').length;
  const shown = all
    .sort((a, b) => depth(a) - depth(b))
    .slice(0, MAX_LISTED_FILES);
  return `${FILE_LIST}${shown.join(', ')}${all.length > shown.length ? ', …' : ''}`;
}
