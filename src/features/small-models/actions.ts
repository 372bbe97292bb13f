import type { Session } from '../../agent/session.ts';
import type { ToolCall } from '../../protocol/message.ts';
import { languageNamed } from '../../services/code/languages.ts';
import { type Block, blocksIn } from '../../services/code/markdown.ts';
import { intentOf } from '../../services/intent/index.ts';
import { NEGATION } from '../../services/intent/words.ts';
import { newCallId } from '../../services/llm/reply/finish.ts';
import { type Action, BlockEdits } from './edits.ts';
import { canUse, VERBS } from './format.ts';
import { FROM_TEXT } from './plain.ts';
import { targetOf } from './target.ts';

export interface Actions {
  calls: ToolCall[];
  /** Where the text stops being of use, because it needs a result to go on. */
  end?: number;
}

const NOT_RUN =
  'A command in a code block is not run. If it should be, write it on a RUN: line. Otherwise give your answer.';
const VERB_LINE = /^[ \t*`>-]*(READ|SEARCH|LOOKUP|RUN)[*`]*:[* \t]*(\S.*)$/gm;

/** The calls that a reply in Markdown stands for. */
export async function actionsIn(
  text: string,
  session: Session,
  isWhole: boolean,
): Promise<Actions> {
  const { turn } = session;
  const isFixing = turn?.checkOutput !== undefined;
  const blocks = blocksIn(text);
  if (isFixing && isWhole && blocks.length === 0)
    blocks.push(...bareCode(text));
  // Half a command is another command.
  const request = requestIn(
    isWhole ? text : text.slice(0, text.lastIndexOf('\n') + 1),
    blocks,
  );
  const edits = new BlockEdits(session);
  const done = (end?: number, ...more: Action[]): Actions => ({
    calls: [...edits.actions(), ...more].map(toCall),
    end,
  });

  const editable = editableBlocks(session);
  let hasShownWork = false;
  for (const block of editable === 'none' ? [] : blocks) {
    if (request && block.end > request.end) break;
    const target = await targetOf(block, text, session);
    const { path, isLabelled, code = block.code } = target ?? {};
    // After a file's new code, a block without a path is an example of its use.
    if (!path || (!isLabelled && (editable !== 'any' || edits.has(path))))
      continue;
    const isEdit = await edits.add(path, code);
    if (isEdit && isFixing) return done(block.end);
    hasShownWork ||=
      isEdit || turn?.result.changedFiles.includes(path) === true;
  }
  // After its code, a model adds a request only because it was told of them.
  if (request)
    return hasShownWork
      ? done(request.start)
      : done(request.end, request.action);
  const command = blocks.find(({ info }) => languageNamed(info) === 'shell');
  const mayBeMeant =
    isWhole &&
    editable === 'any' &&
    !hasShownWork &&
    !isFixing &&
    mayMeanToRun(session);
  return command && mayBeMeant
    ? done(undefined, {
        name: 'Bash',
        input: { command: command.code },
        fault: NOT_RUN,
      })
    : done();
}

/** A shell block may be the work, or only advice, so a first reply is asked which. */
function mayMeanToRun({ turn }: Session): boolean {
  return turn?.result.replies === 0 && !NEGATION.test(turn.prompts.join('\n'));
}

/**
 * Which blocks are edits. In the answer to a question, or once the fix is made,
 * code is only shown. Where no change was plainly asked for, it needs a path.
 */
function editableBlocks(session: Session): 'none' | 'labelled' | 'any' {
  const { turn, permissions } = session;
  if (
    !turn ||
    turn.isFixed ||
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

function toCall(action: Action): ToolCall {
  return { type: 'call', id: newCallId(), replay: FROM_TEXT, ...action };
}
