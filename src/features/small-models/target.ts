import { filesNamedIn, peek } from '../../agent/project-files.ts';
import type { Session } from '../../agent/session.ts';
import {
  isTestFile,
  languageNamed,
  languageOf,
} from '../../services/code/languages.ts';
import { type Block, pathsIn } from '../../services/code/markdown.ts';
import { shownFiles } from './evidence.ts';
import { filesToCreate } from './new-files.ts';

const COMMENT = /^(#|\/\/) /;
const WITHOUT_COMMENTS = /\.(txt|[ct]sv|json)$/;
const WORD = /[\p{L}_$][\p{L}\p{N}_$]*/gu;

interface Target {
  path: string | undefined;
  /** The model gave the path, so it is no guess. */
  isLabelled?: true;
  /** The block's code, less a first line that only names the file. */
  code?: string;
}

/** The file that a code block is meant for. */
export async function targetOf(
  block: Block,
  reply: string,
  session: Session,
): Promise<Target | undefined> {
  const { turn } = session;
  const prompt = turn?.prompts.join('\n') ?? '';
  const language = languageNamed(block.info);
  const fits = (path: string): boolean =>
    !language ||
    language === languageOf(path) ||
    (language !== 'shell' && !languageOf(path)) ||
    (language === 'javascript' && /\.tsx?$/.test(path));
  const shown = shownFiles(session);
  // While a check fails, the test is the judge, and a block of it is a quotation.
  const isJudge = (path: string): boolean =>
    turn?.checkOutput !== undefined &&
    isTestFile(path) &&
    !asksToChange(prompt, path);

  const wanted = pathsIn(prompt);
  const isKnown = (path: string): boolean =>
    wanted.includes(path) || filesNamedIn(path, session).length > 0;
  const missing = filesToCreate(session);
  const { label, mentioned } = labelsOf(block, reply, missing);
  const meant = (path: string): string =>
    filesNamedIn(path, session)[0] ??
    shown.find((one) => one.endsWith(`/${path}`)) ??
    path;
  if (label && fits(label)) {
    const path = meant(label);
    if (isJudge(path)) return undefined;
    const code = await withoutHeading(block.code, label, path, session);
    return { path, isLabelled: true, code };
  }
  const [introduced, other] = mentioned.filter(isKnown).map(meant);
  if (introduced && !other && fits(introduced) && !isJudge(introduced))
    return { path: introduced };

  const candidates = [...mentioned.filter(isKnown), ...shown, ...wanted]
    .map(meant)
    .filter(fits);
  const scoreOfNew = (path: string): number =>
    language ? 0.3 : Number(missing.length === 1 && missing[0] === path) * 0.5;
  const scored: [path: string, score: number][] = [];
  for (const path of new Set(candidates)) {
    const text = await peek(path, session);
    scored.push([
      path,
      text === undefined ? scoreOfNew(path) : overlap(block.code, text),
    ]);
  }
  const ranked = scored
    .filter(([, score]) => score >= (language ? 0.1 : 0.5))
    .sort(([, a], [, b]) => b - a);
  const [best, score = 0] = ranked[0] ?? [];
  if (!best || !isJudge(best)) return { path: best };
  // A function shares most of its words with its own test, but is no copy of it.
  return score > 0.95
    ? undefined
    : { path: ranked.find(([path]) => !isJudge(path))?.[0] };
}

async function withoutHeading(
  code: string,
  label: string,
  path: string,
  session: Session,
): Promise<string> {
  const [first = ''] = code.split('\n', 1);
  const namesFile =
    labelIn(first) === label ||
    (WITHOUT_COMMENTS.test(path) &&
      COMMENT.test(first) &&
      first.includes(label));
  return namesFile && !(await peek(path, session))?.includes(first)
    ? code.slice(first.length).replace(/^\n+/, '')
    : code;
}

/** A `label` stands by itself before or in the block; others are `mentioned` in the sentence that leads to it. */
function labelsOf(
  { info, code, start }: Block,
  reply: string,
  missing: readonly string[],
): { label?: string; mentioned: string[] } {
  const lead =
    reply
      .slice(Math.max(0, start - 400), start)
      .trimEnd()
      .split('\n')
      .at(-1) ?? '';
  const [first = ''] = code.split('\n', 1);
  // A bare path may be the first of a list, unless it is that of a file to create.
  const heading = COMMENT.test(first) || missing.includes(first) ? first : '';
  const label = [info.replace(/^\w+[: ]/, ''), lead, heading]
    .map(labelIn)
    .find(Boolean);
  return { label, mentioned: /[:：]\W*$/.test(lead) ? pathsIn(lead) : [] };
}

/** The path that is all that a line says, but for a number, a verb or marks. */
function labelIn(line: string): string | undefined {
  const bare = line.replace(
    /^(?:\/\/ |\d+[.)] |[\s#*`'"])*(?:(?:file(?:name)?|path|write|edit|create)(?:\W*?:|\s)[\s*`'"]*)?|[\s*`'":]*$/gi,
    '',
  );
  return pathsIn(bare).includes(bare) ? bare : undefined;
}

/** Outside the command that runs it, the prompt names this test as the thing to change. */
function asksToChange(prompt: string, path: string): boolean {
  const prose = prompt.replace(/`[^`]* [^`]*`/g, '');
  const verb =
    /\b(?:fix|update|change|correct) (?:the )?(?:broken |wrong )?`?(\S+)/gi;
  return [...prose.matchAll(verb)].some(
    ([, object = '']) => object.includes(path) || /^test\b/.test(object),
  );
}

/** The share of a block's words that the file has too. */
function overlap(code: string, text: string): number {
  const words = new Set(code.match(WORD));
  return words.intersection(new Set(text.match(WORD))).size / (words.size || 1);
}
