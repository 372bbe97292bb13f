import { type Extension, perSession } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import { head } from '../../platform/clip.ts';
import { resolvePath } from '../../platform/paths.ts';
import {
  type JsonObject,
  type ToolCall,
  textOf,
} from '../../protocol/message.ts';
import { createHookRunner } from './fire.ts';
import type { HookServices } from './index.ts';
import { type HookSource, tabulate } from './table.ts';
import type { HookOutput } from './verdict.ts';

const MAX_STOP_BLOCKS = 8;
const MAX_CONTEXT_CHARS = 10_000;
const IDLE_MS = 60_000;

interface State {
  /** What SessionStart hooks said; it goes with the first prompt. */
  opening?: Promise<HookOutput[]>;
  /** What PreToolUse hooks said, by call; it goes with the result. */
  before: Map<string, HookOutput[]>;
  stopBlocks: number;
  /** Stops watching for the next thing to notify of. */
  unwatch?(): void;
}

/** Maps the kernel's hooks to Claude Code's events. */
export function bindHooks(
  sources: readonly HookSource[],
  services: HookServices,
): Extension {
  const { hooks, skipped } = tabulate(sources);
  const { fire, takeLate, end } = createHookRunner(hooks, services);
  const stateOf = perSession(
    (): State => ({ before: new Map(), stopBlocks: 0 }),
  );
  let sessions = 0;
  const watchesFiles = hooks.some(
    ({ event, isAsync }) => event === 'PostToolUse' && !isAsync,
  );

  function notify(session: Session, type: string, message: string): void {
    void fire(
      session,
      'Notification',
      { title: 'minicode', message, notification_type: type },
      type,
    );
  }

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
      const fields = toolFields(call, session, services.host.home);
      const rewrites =
        watchesFiles && result.changed
          ? await (await import('./rewrites.ts')).watchFiles(
              result.changed,
              session,
            )
          : undefined;
      const said = await fire(
        session,
        'PostToolUse',
        { ...fields, tool_response },
        call,
      );
      if (result.isError)
        said.push(
          ...(await fire(
            session,
            'PostToolUseFailure',
            { ...fields, error: textOf(result) },
            call,
          )),
        );
      const changes = said.length > 0 ? ((await rewrites?.()) ?? []) : [];
      return joined(
        [
          ...(stateOf(session).before.get(call.id) ?? []),
          ...said,
          ...changes.map((context) => ({ context })),
        ],
        'block',
        'context',
      );
    },
    afterStep: (session) => joined(takeLate(session), 'context'),
    async onSessionEnd(session) {
      stateOf(session).unwatch?.();
      if (!session.parent)
        await fire(session, 'SessionEnd', { reason: 'other' }, 'other');
      await end(session);
    },
    onTurnStart(session) {
      const state = stateOf(session);
      state.unwatch?.();
      state.unwatch = session.subscribe((event) => {
        if (event.type !== 'request') return;
        const { call, title } = event.request;
        if (call)
          notify(
            session,
            'permission_prompt',
            `minicode needs your permission: ${title}`,
          );
        else notify(session, 'elicitation_dialog', `minicode asks: ${title}`);
      });
    },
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
      const state = Object.assign(stateOf(session), {
        before: new Map(),
        stopBlocks: 0,
      });
      state.unwatch?.();
      if (!session.setup.attended) return;
      const timer = setTimeout(
        notify,
        IDLE_MS,
        session,
        'idle_prompt',
        'minicode is waiting for your input',
      );
      timer.unref();
      state.unwatch = () => clearTimeout(timer);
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
