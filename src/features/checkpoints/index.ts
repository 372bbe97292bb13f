/**
 * Checkpoints record what each turn changes, so that undo can take it back.
 *
 * Recording (recorder.ts): before a file tool writes, the file is copied. Before
 * a turn's first command, scan.ts takes a snapshot.ts that lists every entry of
 * the project; zones.ts and capture.ts say which of them get a copy. When the
 * turn ends (turn-end.ts), compare.ts finds each path whose state.ts differs, and
 * repositories.ts turns what changed in `.git` into changes of refs.ts.
 *
 * How undo decides (undo.ts, plan.ts): it takes the newest turn that changed
 * something. A path that is still as the turn left it gets its earlier state
 * back, by a move if the same file is found elsewhere, else from its copy. One
 * that is in neither state was changed by somebody else, so the user is asked.
 * The same goes for a change that may not be the turn's own, which pauses.ts
 * marks with an `after` that matches nothing. One that has no copy is named.
 * backup.ts saves what restore.ts then replaces, and redo is an undo of that.
 *
 * - store.ts holds the records, version-1.ts reads older ones, prune.ts drops them.
 * - copies.ts keeps contents in packs.ts, and git.ts spares those that git holds.
 * - spelling.ts finds the renames that changed only letter case.
 * - signatures.ts skips unchanged folders, and pace.ts keeps the screen alive.
 * - commands.ts, diff.ts and report.ts speak to the user, notices.ts to the model.
 */
import { type Extension, perSession } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import type { SlashCommand } from '../../agent/slash.ts';
import { messageOf } from '../../platform/errors.ts';
import type { Host } from '../../platform/host.ts';
import { textOf } from '../../protocol/message.ts';
import { nameFiles } from '../../protocol/report.ts';
import type { TemporaryFolder } from './copies.ts';
import { HAS_CHECKPOINTS, turnMark } from './marks.ts';
import type { Recorder } from './recorder.ts';
import type { Store } from './store.ts';

interface Tracking {
  /** How many messages came before this turn. */
  index: number;
  recorder?: Promise<Recorder>;
  /** Whether the turn has left a command running. */
  lingers?: boolean;
  warned: Set<string>;
}

const AMPERSAND = /(?<![&>|])&(?![&>])/;

const COMMANDS = [
  {
    name: 'undo',
    description: 'restore the files that the last turn changed',
    chinese: '还原上一轮修改的文件',
  },
  {
    name: 'redo',
    description: 'take the last undo back',
    chinese: '恢复上一次撤销的修改',
  },
  {
    name: 'rewind',
    usage: '[turns]',
    description: 'go back several turns, in files and conversation',
    chinese: '将文件和对话回退几轮',
  },
  {
    name: 'diff',
    description: 'show what this session has changed',
    chinese: '显示本会话的修改',
  },
] as const;

/** Until a turn changes something, no other module of this feature loads. */
export function createCheckpointsExtension(host: Host): Extension {
  const trackingOf = perSession(
    (): Tracking => ({ index: 0, warned: new Set() }),
  );

  let temp: TemporaryFolder | undefined;
  /** Turns without a checkpoint, of which even that could not be stored yet. */
  const missed = new Map<string, Session>();

  async function openStore(session: Session): Promise<Store> {
    const { Store } = await import('./store.ts');
    const { TemporaryFolder } = await import('./copies.ts');
    const { cwd: root, setup, permissions } = session;
    const { added } = permissions.places as { added?: string[] };
    temp ??= new TemporaryFolder();
    const project = { root, projectDir: setup.projectDir, added };
    const store = new Store(project, host, temp);
    for (const [id, { id: owner, cwd }] of missed) {
      try {
        if (cwd !== root) continue;
        store.markMissed(id, owner);
        missed.delete(id);
      } catch {
        // It is tried again before the store is next used.
      }
    }
    return store;
  }

  function warnOnce(session: Session, topic: string, text: string): void {
    const { warned } = trackingOf(session);
    if (!warned.has(topic)) session.notify('warning', text);
    warned.add(topic);
  }

  /** A store that fails must not stop the work. */
  function warnOfFailure(session: Session, error: unknown): undefined {
    warnOnce(
      session,
      'store',
      `Checkpoints are failing, so undo may miss changes: ${messageOf(error)}`,
    );
  }

  async function startRecording(session: Session): Promise<Recorder> {
    const { Recorder } = await import('./recorder.ts');
    const { titleOf } = await import('./report.ts');
    const { index } = trackingOf(session);
    const prompt = titleOf(
      textOf(session.log.messages[index] ?? { parts: [] }),
    );
    if (!session.log.state(HAS_CHECKPOINTS))
      session.log.setState(HAS_CHECKPOINTS, true);
    return new Recorder(
      await openStore(session),
      { session: session.id, index, prompt },
      {
        warn: (text) => warnOnce(session, 'coverage', text),
        progress: (text) => session.notify('info', text),
        signal: session.turn?.signal,
      },
    );
  }

  return {
    name: 'checkpoints',
    commands: COMMANDS.map(
      (command): SlashCommand => ({
        ...command,
        async run(args, session, sender) {
          const commands = await import('./commands.ts');
          return commands[command.name](
            await openStore(session),
            session,
            args,
            sender,
          );
        },
      }),
    ),
    onTurnStart(session) {
      const index = session.log.messages.length;
      trackingOf(session).index = index;
      session.log.setState(turnMark(index), session.id);
    },
    async onPrompt(_prompt, session) {
      if (!session.log.state(HAS_CHECKPOINTS)) return undefined;
      const { takeNotice } = await import('./notices.ts');
      return openStore(session)
        .then((store) => takeNotice(store, session.id))
        .catch((error) => warnOfFailure(session, error));
    },
    async beforeChange(changes, session) {
      if (changes.every(({ kind }) => kind === 'reach')) return;
      const tracking = trackingOf(session);
      tracking.recorder ??= startRecording(session);
      const recorder = await tracking.recorder;
      await recorder.before(changes).catch((error) => {
        // The pipeline does not start a call that was interrupted.
        if (session.turn?.signal.aborted) return;
        recorder.incomplete = true;
        warnOfFailure(session, error);
      });
    },
    contentBeforeTurn: (path, session) =>
      trackingOf(session).recorder?.then((one) => one.contentOf(path)),
    beforeTool({ input }, { root }) {
      const { run_in_background, command } = Object(input);
      if (run_in_background || AMPERSAND.test(command))
        trackingOf(root).lingers = true;
      return undefined;
    },
    listChanges: (changes, session) =>
      trackingOf(session)
        .recorder?.then((recorder) => recorder.changedBy(changes))
        .catch((error) => warnOfFailure(session, error)),
    afterTool({ name }, { changed, view }, { root }) {
      if (view?.kind !== 'terminal') return undefined;
      // The user has sent it to the background, or it waits for input.
      if (name === 'Bash' && view.exitCode === undefined)
        trackingOf(root).lingers = true;
      return changed && `[Changed: ${nameFiles(changed)}]`;
    },
    async afterChange(changes, session) {
      const { recorder, lingers } = trackingOf(session);
      const pauses = (await recorder)?.pauses;
      pauses?.end(session);
      if (!lingers) pauses?.end(changes);
    },
    async beforeStop(session) {
      // What a Stop hook changes is the turn's too.
      const { recorder } = trackingOf(session);
      (await recorder)?.pauses.begin(session);
      return undefined;
    },
    async onTurnEnd(session) {
      const tracking = trackingOf(session);
      const { result } = session.turn ?? {};
      const quiet =
        !tracking.lingers &&
        !session.setup.extensions.some((one) => one.runsUserCode);
      const recorder = await tracking.recorder;
      tracking.recorder = tracking.lingers = undefined;
      if (!recorder) return;
      try {
        const changed = await recorder.finish(result?.changedFiles, quiet);
        if (result) result.changedFiles = changed.sort();
      } catch (error) {
        warnOfFailure(session, error);
        // Undo must stop at this turn, or it would take back the one before.
        if (!recorder.incomplete) return;
        missed.set(recorder.id, session);
        await openStore(session);
      }
    },
  };
}
