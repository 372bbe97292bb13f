/**
 * Checkpoints record what each turn changes, so that undo can take it back.
 *
 * Recording (recorder.ts): before a file tool writes, the file is copied into
 * store.ts. Before a turn's first command, scan.ts takes a snapshot.ts of the
 * whole project, leaving out what ignored.ts names and secret files. When the
 * turn ends, settle.ts compares again, and stores each path that differs with
 * its state.ts before and after.
 *
 * How undo decides (undo.ts): it takes the newest turn that changed something.
 * A path that is still as the turn left it gets its earlier state back, from
 * restore.ts. One that is in neither state was changed by somebody else, so the
 * user is asked. The same goes for a change that may not be the turn's own,
 * which pauses.ts and settle.ts mark with an `after` that matches nothing.
 * Whatever is replaced is copied first.
 *
 * The rest saves time or tells people. signatures.ts skips unchanged folders.
 * git.ts, lent.ts and packs.ts avoid copying one by one what git already holds.
 * prune.ts removes old turns. commands.ts, diff.ts and report.ts speak to the
 * user, and notices.ts tells the model of an undo.
 */
import { type Extension, perSession } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import type { SlashCommand } from '../../agent/slash.ts';
import { messageOf } from '../../platform/errors.ts';
import type { Host } from '../../platform/host.ts';
import { textOf } from '../../protocol/message.ts';
import { nameFiles } from '../../protocol/report.ts';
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
      await openStore(host, session),
      { session: session.id, index, prompt },
      (text) => warnOnce(session, 'coverage', text),
    );
  }

  return {
    name: 'checkpoints',
    commands: COMMANDS.map(
      (command): SlashCommand => ({
        ...command,
        async run(args, session) {
          const commands = await import('./commands.ts');
          return commands[command.name](
            await openStore(host, session),
            session,
            args,
          );
        },
      }),
    ),
    onTurnStart(session) {
      const index = session.log.messages.length;
      trackingOf(session).index = index;
      session.log.setState(turnMark(index), true);
    },
    async onPrompt(_prompt, session) {
      if (!session.log.state(HAS_CHECKPOINTS)) return undefined;
      const { takeNotice } = await import('./notices.ts');
      return openStore(host, session)
        .then((store) => takeNotice(store, session.id))
        .catch((error) => warnOfFailure(session, error));
    },
    async beforeChange(changes, session) {
      if (changes.every(({ kind }) => kind === 'reach')) return;
      const tracking = trackingOf(session);
      tracking.recorder ??= startRecording(session);
      await tracking.recorder
        .then((recorder) => recorder.before(changes))
        .catch((error) => warnOfFailure(session, error));
    },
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
    afterTool: (_call, { changed, view }) =>
      changed && view?.kind === 'terminal'
        ? `[Changed: ${nameFiles(changed)}]`
        : undefined,
    async afterChange(changes, session) {
      const { recorder, lingers } = trackingOf(session);
      const pauses = (await recorder?.catch(() => undefined))?.pauses;
      pauses?.end(session);
      if (!lingers) pauses?.end(changes);
    },
    async beforeStop(session) {
      // What a Stop hook changes is the turn's too.
      const { recorder } = trackingOf(session);
      (await recorder?.catch(() => undefined))?.pauses.begin(session);
      return undefined;
    },
    async onTurnEnd(session) {
      const tracking = trackingOf(session);
      const { result } = session.turn ?? {};
      const quiet =
        !tracking.lingers &&
        !session.setup.extensions.some((one) => one.runsUserCode);
      await tracking.recorder
        ?.then((recorder) => {
          const changed = recorder.finish(result?.changedFiles, quiet);
          if (result) result.changedFiles = changed.sort();
        })
        .catch((error) => warnOfFailure(session, error));
      tracking.recorder = tracking.lingers = undefined;
    },
  };
}

async function openStore(host: Host, session: Session): Promise<Store> {
  const { Store } = await import('./store.ts');
  return new Store(session.cwd, session.setup.projectDir, host);
}
