import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { NamedInput } from '../../agent/aliases.ts';
import { peek } from '../../agent/project-files.ts';
import type { Session } from '../../agent/session.ts';
import { messageOf } from '../../platform/errors.ts';
import type { ToolCall } from '../../protocol/message.ts';
import { languageNamed, languageOf } from '../../services/code/languages.ts';
import { type Block, blocksIn } from '../../services/code/markdown.ts';
import { looksLikePatch } from '../../services/code/patch.ts';
import { replacementBetween } from '../../services/code/replacement.ts';
import { intentOf } from '../../services/intent/index.ts';
import { newCallId } from '../../services/llm/reply/finish.ts';
import { canUse, VERBS } from './format.ts';
import { merge } from './merge.ts';
import { FROM_TEXT } from './plain.ts';
import { targetOf } from './target.ts';

export interface Actions {
  calls: ToolCall[];
  /** Where the text stops being of use, because it needs a result to go on. */
  end?: number;
}

type Action = NamedInput & { fault?: string };

const VERB_LINE = /^[ \t*`>-]*(READ|SEARCH|RUN)[*`]*:[* \t]*(\S.*)$/gm;

/** The calls that a reply in Markdown stands for. */
export async function actionsIn(
  text: string,
  session: Session,
  isWhole: boolean,
): Promise<Actions> {
  const { turn } = session;
  const isMending = turn?.checkOutput !== undefined;
  const blocks = blocksIn(text);
  if (isMending && isWhole && blocks.length === 0)
    blocks.push(...bareCode(text));
  // Half a command is another command.
  const request = requestIn(
    isWhole ? text : text.slice(0, text.lastIndexOf('\n') + 1),
    blocks,
  );
  const edits = new Map<string, Action>();
  const done = (end?: number, ...more: Action[]): Actions => ({
    calls: [...edits.values(), ...more].map(toCall),
    end,
  });

  const changed = turn?.result.changedFiles ?? [];
  const license = licenseToEdit(session);
  let isRetelling = false;
  for (const block of license === 'none' ? [] : blocks) {
    if (request && block.end > request.end) break;
    const path = await targetOf(block, text, session, license === 'any');
    // Once something is done, such a block only tells the user what to run.
    const mayRun =
      license === 'any' && !isMending && edits.size + changed.length === 0;
    if (!path && mayRun && languageNamed(block.info) === 'shell') {
      const command = block.code.replace(/^\$ /gm, '').trim();
      return done(block.end, { name: 'Bash', input: { command } });
    }
    if (!path) continue;
    const edit = await editFor(block, path, session);
    if (edit) edits.set(path, edit);
    else isRetelling ||= changed.includes(path);
    if (edit && isMending) return done(block.end);
  }
  if (!request) return done();
  // After its code, a model adds such a line only because it was told of them.
  const isAfterthought = edits.size > 0 || isRetelling;
  return isAfterthought
    ? done(request.start)
    : done(request.end, request.action);
}

/**
 * Which blocks are edits. In the answer to a question, or once the fix is made,
 * code is only shown. Where no change was plainly asked for, it needs a path.
 */
function licenseToEdit(session: Session): 'none' | 'labelled' | 'any' {
  const { turn, permissions } = session;
  if (
    !turn ||
    turn.isMended ||
    permissions.mode === 'plan' ||
    !canUse('Edit', session)
  )
    return 'none';
  const { question, change } = intentOf(turn.prompts.join('\n'));
  if (question) return 'none';
  return change || turn.checkOutput !== undefined ? 'any' : 'labelled';
}

/** Asked for only code, a model may leave out the fence too. */
function bareCode(text: string): Block[] {
  const isCode =
    /^\s*(?:def|function|const|func|fn|import|from) \S.*\n/.test(text) &&
    !text.includes('```');
  return isCode
    ? [{ info: '', code: `${text.trim()}\n`, start: 0, end: text.length }]
    : [];
}

/** The first line that asks for a call. In a block, it must stand alone. */
function requestIn(
  text: string,
  blocks: Block[],
): { action: Action; start: number; end: number } | undefined {
  for (const { 0: line, 1: given, 2: rest = '', index } of text.matchAll(
    VERB_LINE,
  )) {
    const around = blocks.find(
      ({ start, end }) => start < index && index < end,
    );
    if (around && around.code.trim() !== line.trim()) continue;
    const { tool: name, argument } =
      VERBS.find(({ verb }) => verb === given) ?? VERBS[0];
    const bare =
      /^`([^`]+)`/.exec(rest)?.[1] ??
      rest.replace(/[`*]+\s*$/, (end) => (/^\W/.test(line) ? '' : end)).trim();
    const value = name === 'Bash' ? bare : bare.replace(/^(["'])(.*)\1$/, '$2');
    return {
      action: { name, input: { [argument]: value } },
      start: around?.start ?? index,
      end: around?.end ?? index + line.length,
    };
  }
}

/** Undefined if the block only quotes the file. */
async function editFor(
  { code }: Block,
  file_path: string,
  session: Session,
): Promise<Action | undefined> {
  if (looksLikePatch(code))
    return { name: 'ApplyPatch', input: { patch: code, file_path } };
  // The block ended at a fence that belongs to the file, so the rest is missing.
  if ((code.match(/^\s*```/gm)?.length ?? 0) % 2 === 1)
    return refusal(
      file_path,
      'It holds a code block, so put four backticks around it.',
    );
  const write = { name: 'Write', input: { file_path, content: code } };
  if (!existsSync(resolve(session.cwd, file_path))) return write;
  const before = await peek(file_path, session);
  // Write has the words for a file that is out of reach, and refuses one unread.
  if (!before?.trim()) return write;
  const { checkOutput, prompts = [] } = session.turn ?? {};
  const isMending =
    checkOutput !== undefined || intentOf(prompts.join('\n')).onlyFix;
  try {
    const after = await merge(before, code, languageOf(file_path), isMending);
    if (after.trimEnd() === before.trimEnd()) return undefined;
    if (after === code) return write;
    return {
      name: 'Edit',
      input: { file_path, ...replacementBetween(before, after) },
    };
  } catch (error) {
    return refusal(file_path, messageOf(error));
  }
}

function refusal(file_path: string, cure: string): Action {
  return {
    name: 'Edit',
    input: { file_path },
    fault: `${file_path} was not changed. ${cure}`,
  };
}

function toCall(action: Action): ToolCall {
  return { type: 'call', id: newCallId(), replay: FROM_TEXT, ...action };
}
