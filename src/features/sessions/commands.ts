import type { Session } from '../../agent/session.ts';
import type { CommandResult } from '../../agent/slash.ts';
import { oneLine } from '../../platform/clip.ts';
import { searchSessions } from '../../services/store/search.ts';
import type {
  SessionInfo,
  SessionStore,
} from '../../services/store/sessions.ts';
import { exportSession } from './export/command.ts';
import type { SessionHost, SessionSource } from './host.ts';
import {
  type ListedSession,
  labelOf,
  listSessions,
  timeOf,
} from './listing.ts';
import { showCall } from './show.ts';

/** The slash commands, as run in one session. */
export class SessionCommands {
  private readonly store: SessionStore;

  constructor(
    private readonly host: SessionHost,
    private readonly session: Session,
  ) {
    this.store = host.store(session.cwd);
  }

  async startNew(): Promise<CommandResult> {
    const { id } = this.session;
    const name = this.store.liveLog(id)?.labels.name;
    const wayBack = this.stored() ? ` To go back: /restore ${id}` : '';
    // An archived session no longer answers to its name.
    this.store.update(id, { archived: true });
    return this.switchTo(
      name ? { kind: 'named', name } : undefined,
      `Started a new session.${wayBack}`,
    );
  }

  resume(id: string): Promise<CommandResult> {
    if (!id) return this.pick(this.sessions(false));
    const isKnown =
      this.store.named(id) ||
      this.store.listAll().some((one) => one.id.startsWith(id.toLowerCase()));
    const found = isKnown ? [] : this.search(id);
    return found.length > 0 ? this.pick(found) : this.reopen(id);
  }

  restore(id: string): Promise<CommandResult> {
    return id ? this.reopen(id) : this.pick(this.sessions(true));
  }

  rename(words: string): string {
    const title = oneLine(words);
    if (!title) throw new Error('Give a title: /rename TITLE');
    this.store.update(this.session.id, { title });
    return `Renamed to "${title}".`;
  }

  fork(): Promise<CommandResult> {
    const { id, log } = this.session;
    if (log.messages.length === 0)
      throw new Error('Nothing to fork: this session is empty.');
    return this.switchTo(
      { kind: 'fork', id },
      `Now in a copy. To go back: /resume ${id}`,
    );
  }

  switchToNamed(name: string): Promise<CommandResult> {
    if (!name) throw new Error('Give a name: /session NAME');
    return this.switchTo({ kind: 'named', name }, `Now in session "${name}".`);
  }

  list(words: string): string {
    const sessions = words ? this.search(words) : this.sessions(false);
    return listSessions(sessions, this.session.id);
  }

  listArchive(): string {
    return listSessions(this.sessions(true));
  }

  show(which: string): Promise<CommandResult> {
    return showCall(this.session, which);
  }

  export(target: string): Promise<string> {
    return exportSession(
      this.session,
      this.stored()?.title,
      target,
      this.host.home,
    );
  }

  private sessions(archived: boolean): SessionInfo[] {
    return this.store.listAll().filter((one) => one.archived === archived);
  }

  private search(words: string): ListedSession[] {
    return searchSessions(this.store.listAll(), words);
  }

  /** A session in which nothing has been said may have no file yet. */
  private stored(): SessionInfo | undefined {
    return this.store.listAll().find(({ id }) => id === this.session.id);
  }

  private async pick(sessions: ListedSession[]): Promise<CommandResult> {
    const others = sessions.filter(({ id }) => id !== this.session.id);
    if (others.length === 0) return { text: listSessions(others) };
    const answer = await this.session.requests.ask({
      title: 'Go on with which session?',
      choices: others.map((one) => ({
        id: one.id,
        label: labelOf(one),
        detail: [timeOf(one), one.folder, one.excerpt]
          .filter(Boolean)
          .join(' · '),
      })),
    });
    if (answer !== 'unanswered') return this.reopen(answer.choice);
    if (this.session.requests.attended) return {};
    return { text: `${listSessions(others)}\nChoose one with /resume ID.` };
  }

  private reopen(which: string): Promise<CommandResult> {
    const found = this.store.find(which);
    return this.switchTo(
      { kind: 'resume', id: found.id },
      `Resumed: ${labelOf(found)}`,
    );
  }

  /** Opens before it closes, so that a failure leaves the user where they were. */
  private async switchTo(
    from: SessionSource | undefined,
    text: string,
  ): Promise<CommandResult> {
    const session = await this.host.open(this.session, from);
    if (session === this.session) return { text: 'Already in that session.' };
    await this.host.close(this.session);
    return { session, text: [...session.log.problems, text].join('\n') };
  }
}
