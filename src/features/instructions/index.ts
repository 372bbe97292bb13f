/**
 * Gives the model the user's and the project's instruction files, and the date.
 *
 * sources.ts finds the files, loader.ts reads them with their imports, and
 * scope.ts says when a rule file applies. briefing.ts puts those that always do
 * in the system prompt, and the rest in a note when work first reaches their
 * folder or paths. findings.ts lists them all for `minicode doctor`.
 */
import { resolve } from 'node:path';
import type { PermissionDecision } from '../../agent/decision.ts';
import { type Extension, perSession } from '../../agent/extension.ts';
import { isOwnCall } from '../../agent/pipeline.ts';
import type { Session } from '../../agent/session.ts';
import { isFolder } from '../../platform/find-file.ts';
import type { Host } from '../../platform/host.ts';
import { ancestors, isInside, realPath } from '../../platform/paths.ts';
import type { Briefing } from './briefing.ts';
import {
  type InstructionSource,
  rootOf,
  sourcesIn,
  startingSources,
} from './sources.ts';

export const SWITCHED_OFF = /^(0|false|no|off)$/i;
/** A dependency's instructions are for those who work on it. */
export const FOREIGN_FOLDER = /(^|[\\/])(node_modules|site-packages)([\\/]|$)/;
const MAX_PATHS = 200;

interface State {
  briefing?: Briefing;
  /** Where work has gone since the model was last told. */
  reached: Set<string>;
}

/** `choice` is a file to use in place of the usual ones, or a word for none. */
export function createInstructionsExtension(
  host: Host,
  choice: string | undefined,
): Extension {
  const stateOf = perSession((): State => ({ reached: new Set() }));

  /** Without any instruction file, none of the code that reads them is loaded. */
  async function briefingOf(session: Session): Promise<Briefing> {
    const { Briefing } = await import('./briefing.ts');
    const state = stateOf(session);
    state.briefing ??= new Briefing(session);
    return state.briefing;
  }

  async function news(session: Session): Promise<string | undefined> {
    const { reached, briefing } = stateOf(session);
    const paths = [...reached].slice(0, MAX_PATHS);
    reached.clear();
    if (choice || paths.length === 0) return undefined;
    const sources = foldersOf(paths, session.cwd).flatMap(sourcesIn);
    if (!briefing && sources.length === 0) return undefined;
    return (await briefingOf(session)).forPaths(paths, sources);
  }

  return {
    name: 'instructions (AGENTS.md)',
    async promptSection(session) {
      if (choice && SWITCHED_OFF.test(choice)) return undefined;
      const sources = choice
        ? [chosenSource(choice, session.cwd)]
        : startingSources(host, session.cwd).used;
      if (sources.length === 0) return undefined;
      return (await briefingOf(session)).opening(sources);
    },
    onTurnStart() {
      // The time zone takes a millisecond to load, which a wait for the server hides.
      setImmediate(() => localDate(new Date()));
    },
    async onDecision(decision, session) {
      for (const path of await pathsOf(decision, session))
        stateOf(session).reached.add(path);
    },
    afterTool(call, { changed = [] }, session) {
      for (const path of changed)
        stateOf(session).reached.add(resolve(session.cwd, path));
      // The model may never see the result of a call that it did not make.
      return isOwnCall(call) ? undefined : news(session);
    },
    aroundModel(request, next, session) {
      stateOf(session).briefing?.underWay.clear();
      return next(request);
    },
    beforeCompaction: () => `[Today is ${localDate(new Date())}]`,
    async onPrompt(_prompt, session) {
      // An attached file may fall under a rule, which is read with the system prompt.
      if (stateOf(session).reached.size > 0) await session.promptSections();
      const notes = [dateIfNew(session), await news(session)];
      return notes.filter(Boolean).join('\n\n') || undefined;
    },
  };
}

export function chosenSource(choice: string, cwd: string): InstructionSource {
  const path = resolve(cwd, choice);
  return { path, format: 'plain', base: cwd, personal: cwd };
}

async function pathsOf(
  { allowed, accesses }: PermissionDecision,
  { permissions }: Session,
): Promise<string[]> {
  const named = (allowed ? accesses : []).map(async (access) => {
    if (access.kind === 'run') return permissions.namedIn(access);
    return 'path' in access ? [realPath(access.path)] : [];
  });
  return (await Promise.all(named)).flat();
}

/** The project's folders on the way to `paths`, outermost first, but those read at the start. */
function foldersOf(paths: readonly string[], cwd: string): string[] {
  const all = new Set(paths.flatMap((path) => ancestors(path).reverse()));
  const others = [...all].filter((one) => !isInside(one, cwd) && isFolder(one));
  if (others.length === 0) return [];
  const root = rootOf(cwd);
  return others.filter(
    (folder) =>
      isInside(root, folder) && !FOREIGN_FOLDER.test(folder.slice(root.length)),
  );
}

function dateIfNew({ log }: Session): string | undefined {
  const today = localDate(new Date());
  if (log.state('date') === today) return undefined;
  log.setState('date', today);
  return `[Today is ${today}]`;
}

function localDate(now: Date): string {
  const local = now.getTime() - now.getTimezoneOffset() * 60_000;
  return new Date(local).toISOString().slice(0, 10);
}
