import { callTool } from '../../agent/pipeline.ts';
import { filesNamedIn, peek } from '../../agent/project-files.ts';
import type { Session } from '../../agent/session.ts';
import type { Turn } from '../../agent/turn.ts';
import { textOf } from '../../protocol/message.ts';
import {
  isGrammar,
  isTestFile,
  languageOf,
} from '../../services/code/languages.ts';
import { flatten, type Item, outlineOf } from '../../services/code/outline.ts';
import { lineNumberAt } from '../../services/code/strings.ts';

/** Counted from 1, and both included. */
export type Lines = [first: number, last: number];

/** A function or a class that may have to do with the task. */
export interface Suspect {
  path: string;
  name: string;
  lines: Lines;
  /** The lines of its body, if its description and a test could stand in for them. */
  rewritable?: Lines;
  /** The line of it that a failure names. */
  failsAt?: number;
}

const MAX_SEARCHED_FILES = 12;
const MAX_NAMES = 24;
/** A longer function does more than its description says. */
const MAX_REWRITTEN_LINES = 30;
/** How far before a failing assertion the code under test is looked for. */
const TEST_LINES = 12;
const MAX_CLASS_CHARS = 2000;
const FRAME = /([\w./\\-]{1,300}\.\w+)(?:", line |:)(\d+)/g;

interface Source {
  text: string;
  functions: Item[];
  /** Those that are short enough to be shown whole. */
  classes: Item[];
}

/** Finds functions by the lines that a failure names, and by the names that it uses. */
export class Suspects {
  private readonly sources = new Map<string, Source>();
  private readonly found = new Map<Item, Suspect>();

  constructor(
    private readonly session: Session,
    private readonly turn: Turn,
  ) {}

  /** The likeliest come first. `files` are searched before the rest of the project. */
  async find(prompt: string, files: string[]): Promise<Suspect[]> {
    const frames = await this.framesIn(this.turn.checkOutput ?? '');
    const test = frames.find(({ path }) => isTestFile(path));
    const testLines = test
      ? (await this.source(test.path)).text
          .split('\n')
          .slice(
            Math.max(test.lines[0], (test.failsAt ?? 0) - TEST_LINES) - 1,
            test.failsAt,
          )
      : [];
    const names = [
      ...codeWords(prompt),
      ...testLines.reverse().flatMap(calledIn),
    ];
    const sources = files.filter((path) => !isTestFile(path));
    if (!(await this.addNamed(names, sources)))
      await this.addNamed(names, await this.filesDefining(names));
    for (const { path, name, lines } of [...this.found.values()]) {
      const { text, classes } = await this.source(path);
      const body = text.split('\n').slice(lines[0], lines[1]);
      // A class shows its own methods, whose names every sibling class has too.
      if (!isTestFile(path) && !classes.some((one) => one.name === name))
        await this.addNamed(body.flatMap(calledIn), [path]);
    }
    // A short file that is named is suspect even if nothing else points into it.
    for (const path of sources) {
      const { functions } = await this.source(path);
      if (functions.length === 1)
        await this.addNamed([functions[0]?.name ?? ''], [path]);
    }
    return [...this.found.values()];
  }

  /** The functions of the first failure, innermost first. */
  private async framesIn(output: string): Promise<Suspect[]> {
    const frames = [...output.matchAll(FRAME)];
    // Python prints the innermost frame last.
    if (/most recent call last/.test(output)) frames.reverse();
    for (const [, name = '', line] of frames) {
      const [path] = filesNamedIn(name, this.session);
      if (!path) continue;
      const { text, functions } = await this.source(path);
      const at = Number(line);
      const item = functions.find(
        (one) =>
          lineNumberAt(text, one.outerStart) <= at &&
          at <= lineNumberAt(text, one.end),
      );
      const hasTest = [...this.found.values()].some((one) =>
        isTestFile(one.path),
      );
      if (isTestFile(path) && hasTest) continue;
      const around = item ?? {
        kind: 'statement',
        name: '',
        start: 0,
        outerStart: 0,
        end: text.length,
        members: [],
      };
      if (item || isTestFile(path)) this.add(path, text, around).failsAt ??= at;
    }
    return [...this.found.values()];
  }

  private async addNamed(names: string[], files: string[]): Promise<boolean> {
    let any = false;
    for (const name of new Set(names)) {
      for (const path of files) {
        const { text, functions, classes } = await this.source(path);
        for (const item of [...functions, ...classes]
          .filter((one) => one.name === name)
          .slice(0, 2)) {
          this.add(path, text, item);
          any = true;
        }
      }
    }
    return any;
  }

  private add(path: string, text: string, item: Item): Suspect {
    const line = (index: number): number => lineNumberAt(text, index);
    const { name, outerStart, end, body, docstring, commentStart } = item;
    const documented = docstring !== undefined || commentStart !== undefined;
    const hasBraces = body && text[body.start] === '{';
    const first = body
      ? line(body.start) + (hasBraces || docstring ? 1 : 0)
      : Infinity;
    const last = line(end) - (hasBraces ? 1 : 0);
    const isRewritable =
      documented &&
      first > line(item.start) &&
      first <= last &&
      last - first < MAX_REWRITTEN_LINES;
    return this.found.getOrInsert(item, {
      path,
      name,
      lines: [line(commentStart ?? outerStart), line(end)],
      rewritable: isRewritable ? [first, last] : undefined,
    });
  }

  private async filesDefining(names: string[]): Promise<string[]> {
    const any = [...new Set(names)].slice(0, MAX_NAMES).join('|');
    if (!any) return [];
    const pattern = String.raw`\b(def|function|func|fn|class|const|let|var)\s+(\([^)]*\)\s*)?(${any})\b|^[\w\s<>\[\]*&:,]*\b(${any})\s*\([^;]*\{\s*$`;
    const input = { pattern, output_mode: 'files_with_matches' };
    const result = await callTool(this.session, this.turn, 'Grep', input, {
      optional: true,
    });
    const paths = result.isError
      ? []
      : filesNamedIn(textOf(result), this.session);
    return paths
      .filter(
        (path) => !isTestFile(path) && !/\.pyi$|\.d\.ts$|\.min\./.test(path),
      )
      .slice(0, MAX_SEARCHED_FILES);
  }

  private async source(path: string): Promise<Source> {
    const known = this.sources.get(path);
    if (known) return known;
    const text = (await peek(path, this.session)) ?? '';
    const language = languageOf(path);
    const items = isGrammar(language)
      ? flatten(await outlineOf(language, text))
      : [];
    return this.sources.getOrInsert(path, {
      text,
      functions: items.filter(({ body }) => body),
      classes: items.filter(
        ({ kind, start, end }) =>
          kind === 'class' && end - start <= MAX_CLASS_CHARS,
      ),
    });
  }
}

function calledIn(line: string): string[] {
  return line.match(/\b[A-Za-z_]\w*(?=\()/g) ?? [];
}

/** The words of a prompt that are written as code is. */
function codeWords(prompt: string): string[] {
  return (
    prompt
      .slice(0, 4000)
      .match(
        /\b[A-Za-z_]\w*(?=\()|(?<=`)\w+(?=`)|\b(?:[a-z]+[A-Z]|[a-z]*_)\w+\b/g,
      ) ?? []
  );
}
