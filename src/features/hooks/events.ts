import { type Extension, perSession } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import { head } from '../../platform/clip.ts';
import { resolvePath } from '../../platform/paths.ts';
import {
  type JsonObject,
  type ToolCall,
  textOf,
} from '../../protocol/message.ts';
import { createFiring } from './fire.ts';
import type { HookServices } from './index.ts';
import { type HookSource, tabulate } from './table.ts';
import type { HookOutput } from './verdict.ts';

const MAX_STOP_BLOCKS = 8;
const MAX_CONTEXT_CHARS = 10_000;

interface State {
  /** What SessionStart hooks said; it goes with the first prompt. */
  opening?: Promise<HookOutput[]>;
  /** What PreToolUse hooks said, by call; it goes with the result. */
  before: Map<string, HookOutput[]>;
  stopBlocks: number;
}

/** Maps the kernel's hooks to Claude Code's events. */
export function bindHooks(
  sources: readonly HookSource[],
  services: HookServices,
): Extension {
  const { hooks, skipped } = tabulate(sources);
  const { fire, takeLate, end } = createFiring(hooks, services);
  const stateOf = perSession(
    (): State => ({ before: new Map(), stopBlocks: 0 }),
  );
  let sessions = 0;

  return {
    name: 'hooks',
    runsUserCode: true,
    onSessionStart(session, how) {
      for (const problem of skipped.splice(0))
        session.notify('warning', problem);
      const cleared =
        how === 'startup' && sessions > 0 && session.setup.atTerminal;
      const source = cleared ? 'clear' : how;
      sessions++;
      stateOf(session).opening = fire(
        session,
        'SessionStart',
        { source },
        source,
      );
    },
    async onPrompt(prompt, session) {
      if (session.parent) return undefined;
      const state = stateOf(session);
      const opening = (await state.opening) ?? [];
      const said = await fire(session, 'UserPromptSubmit', { prompt });
      const block = joined(said, 'block');
      if (block) throw new Error(`A hook refused the prompt: ${block}`);
      state.opening = undefined;
      return joined(
        [...opening, ...said, ...takeLate(session)],
        'context',
        'plain',
      );
    },
    async beforeTool(call, session) {
      const said = await fire(
        session,
        'PreToolUse',
        toolFields(call, session, services.host.home),
        call,
      );
      stateOf(session).before.set(call.id, said);
      return {
        deny: joined(said, 'block'),
        ask: joined(said, 'ask'),
        allow: said.some(({ allow }) => allow),
        input: said.findLast(({ input }) => input)?.input,
      };
    },
    async afterTool(call, result, session) {
      const tool_response = {
        output: textOf(result),
        success: !result.isError,
      };
      const said = await fire(
        session,
        'PostToolUse',
        { ...toolFields(call, session, services.host.home), tool_response },
        call,
      );
      return joined(
        [...(stateOf(session).before.get(call.id) ?? []), ...said],
        'block',
        'context',
      );
    },
    afterStep: (session) => joined(takeLate(session), 'context'),
    onSessionEnd: end,
    async beforeCompaction(session, trigger) {
      await fire(session, 'PreCompact', { trigger }, trigger);
      return joined(
        await fire(session, 'SessionStart', { source: 'compact' }, 'compact'),
        'context',
        'plain',
      );
    },
    async beforeStop(session) {
      const state = stateOf(session);
      const said = await fire(session, 'Stop', {
        stop_hook_active: state.stopBlocks > 0,
        last_assistant_message: session.turn?.result.text,
      });
      const reason = joined(said, 'block');
      if (!reason || ++state.stopBlocks <= MAX_STOP_BLOCKS) return reason;
      throw new Error(
        `A Stop hook still objects after ${MAX_STOP_BLOCKS} more tries: ${reason}`,
      );
    },
    onTurnEnd(session) {
      Object.assign(stateOf(session), { before: new Map(), stopBlocks: 0 });
    },
  };
}

/** Hooks written for Claude Code expect absolute paths. */
function toolFields(
  { id, name, input }: ToolCall,
  { cwd }: Session,
  home: string | undefined,
): JsonObject {
  const paths = ['file_path', 'notebook_path'].flatMap((key) => {
    const path = input[key];
    return typeof path === 'string'
      ? [[key, resolvePath(path, cwd, home)]]
      : [];
  });
  return {
    tool_name: name,
    tool_use_id: id,
    tool_input: { ...input, ...Object.fromEntries(paths) },
  };
}

function joined(
  all: readonly HookOutput[],
  ...keys: ('block' | 'ask' | 'context' | 'plain')[]
): string | undefined {
  const texts = all.flatMap((said) => keys.flatMap((key) => said[key] || []));
  return texts.map(shortened).join('\n') || undefined;
}

function shortened(text: string): string {
  return text.length > MAX_CONTEXT_CHARS
    ? `${head(text, MAX_CONTEXT_CHARS)}… [the rest is left out]`
    : text;
}
