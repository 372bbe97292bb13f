import type { Isolation } from '../../agent/isolation.ts';
import type { Session } from '../../agent/session.ts';
import type { Tool } from '../../agent/tool.ts';
import type { TurnResult } from '../../protocol/event.ts';
import { plainName } from '../../protocol/words.ts';
import { Board, type Task } from './board.ts';
import { Member } from './member.ts';

export const LEAD = 'lead';
const MAX_SENT = 12;
/** No event tells that the user has typed, so a wait looks this often. */
const INPUT_POLL_MS = 200;

export interface TeamSetup {
  size: number;
  goal?: string;
  memberTools: readonly Tool[];
  /** One for each member, or none if they share the lead's folder. */
  worktrees?: readonly Isolation[];
}

/** Hands out tasks and carries messages. It lasts for one turn of its lead. */
export class Team {
  readonly board = new Board();
  readonly members: Member[];
  /** What the lead has not been told yet. */
  readonly news: string[] = [];
  /** Some of the news should end the lead's wait. */
  private urgent = false;
  /** Each with what the lead was last told of it. */
  private readonly worktrees = new Map<
    Member,
    { worktree: Isolation; told?: string }
  >();
  private wakeLead?: () => void;

  constructor(
    private readonly lead: Session,
    { size, goal, memberTools, worktrees = [] }: TeamSetup,
  ) {
    const names = Array.from({ length: size }, (_, at) => `member${at + 1}`);
    this.members = names.map((name, at) => {
      const worktree = worktrees[at];
      const session = lead.spawn({
        name,
        identity: `${lead.setup.identity}\n\n${briefing(name, names, goal, worktree)}`,
        cwd: worktree?.cwd,
        keepTool: (tool) => !/^Team[A-Z]/.test(tool),
        addTools: memberTools,
      });
      const member = new Member(name, session, this);
      if (worktree) this.worktrees.set(member, { worktree });
      return member;
    });
  }

  get working(): boolean {
    return this.members.some(({ state }) => state === 'working');
  }

  nameOf(session: Session): string {
    return this.members.find((one) => one.session === session)?.name ?? LEAD;
  }

  /** Throws unless a member of that name can still work. */
  member(name: string | undefined): Member {
    const alive = this.members.filter((one) => one.alive);
    const wanted = plainName(name ?? '').replaceAll('@', '');
    const found = alive.find((one) => one.name === wanted);
    if (found) return found;
    const names = alive.map((one) => one.name).join(', ') || 'none is left';
    throw new Error(`Name a member that can work: ${names}.`);
  }

  /** Members cannot keep each other busy for ever: only the lead renews their allowance. */
  charge(sender: string): void {
    if (sender === LEAD) {
      for (const member of this.members) member.sent = 0;
    } else if (++this.member(sender).sent > MAX_SENT) {
      throw new Error(
        `You have sent your ${MAX_SENT} messages and tasks. Finish, and put the rest in your answer.`,
      );
    }
  }

  send(from: string, to: string, text: string): void {
    const message = `Message from ${from}: ${text}`;
    if (to === LEAD) this.alertLead(message);
    else this.member(to).tell(message);
  }

  claim(task: Task, member: Member): string {
    this.board.claim(task, member.name);
    member.hadTask = true;
    return `Task ${task.id} is yours: ${task.text}`;
  }

  complete(task: Task, by: string, result: string): void {
    this.board.complete(task, result);
    if (by !== LEAD)
      this.news.push(`${by} finished task ${task.id}: ${result}`);
  }

  /** Gives each member with nothing in hand its next task. */
  dispatch(): void {
    for (const member of this.members) {
      const { name, state } = member;
      if (state !== 'idle' || this.board.heldBy(name).length > 0) continue;
      const task = this.board.nextFor(name);
      if (task) member.tell(this.claim(task, member));
    }
    this.changed();
  }

  turnEnded(member: Member, { text, error = '' }: TurnResult): void {
    const { name, state } = member;
    if (state === 'idle') this.takeAnswer(member, text);
    if (state === 'failed') {
      this.board.release(name, error);
      this.alertLead(`${name} failed, and its tasks were freed: ${error}`);
    }
    this.dispatch();
  }

  changed(): void {
    this.wakeLead?.();
  }

  /** Until nobody works, the lead is needed, or the user speaks. */
  async wait(onChange?: () => void): Promise<void> {
    const { turn } = this.lead;
    const poll = setInterval(() => this.changed(), INPUT_POLL_MS);
    while (this.working && !this.urgent && !turn?.queued.length) {
      onChange?.();
      await new Promise<void>((wake) => {
        this.wakeLead = wake;
      });
    }
    clearInterval(poll);
    await this.collectChanges();
  }

  takeNews(): string[] {
    this.urgent = false;
    return this.news.splice(0);
  }

  async close(): Promise<void> {
    await Promise.all(this.members.map(({ session }) => session.close()));
    for (const member of this.members) {
      if (member.alive) member.state = 'stopped';
    }
    await this.collectChanges();
    for (const { worktree } of this.worktrees.values()) await worktree.close();
    this.worktrees.clear();
  }

  /** Commits the work of members that have a worktree and are at rest, and tells the lead. */
  private async collectChanges(): Promise<void> {
    for (const [{ name, state }, entry] of this.worktrees) {
      if (state === 'working') continue;
      const changes = await entry.worktree.collect(`Work of ${name}`);
      if (changes !== entry.told) this.news.push(`${name}: ${changes}`);
      entry.told = changes;
    }
  }

  /** Small models forget to complete a task, so an answer does it for them. */
  private takeAnswer(member: Member, text: string): void {
    const { name, asked, hadTask } = member;
    const held = this.board.heldBy(name);
    if (held.length > 0 && asked) {
      this.news.push(`${name} waits for an answer: ${text}`);
      return;
    }
    for (const task of held) this.complete(task, name, text);
    if (!hadTask) this.news.push(`${name} says: ${text}`);
    member.hadTask = false;
  }

  private alertLead(text: string): void {
    this.news.push(text);
    this.urgent = true;
    this.changed();
  }
}

function briefing(
  name: string,
  names: string[],
  goal?: string,
  worktree?: Isolation,
): string {
  return [
    `You are ${name}, in a team of ${names.join(', ')} and the ${LEAD}.`,
    'Do only the task that you are given, then answer with its result: that completes it, and the next comes by itself.',
    worktree?.role ??
      'Others change the same files, so prefer Edit to Write and to shell commands.',
    'If you are stuck, ask with TeamMessage and end your reply: the answer wakes you.',
    ...(goal ? [`The team's goal: ${goal}`] : []),
  ].join('\n');
}
