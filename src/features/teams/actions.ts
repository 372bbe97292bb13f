import { Isolation } from '../../agent/isolation.ts';
import type { Session } from '../../agent/session.ts';
import type { ToolContext, ToolResult } from '../../agent/tool.ts';
import { listMembers, listTasks, liveView, report, viewOf } from './report.ts';
import { LEAD, Team, type TeamSetup } from './team.ts';
import type { TaskInput } from './tools.ts';

const GUIDE = `Idle members take open tasks by themselves. Next, call TeamWait. These go through UseTool:
- TeamWait {}: wait for the members, and get their results
- TeamTask {"action":"create","text":"…"}: add a task; with "member", for that one. Other actions: list, assign (id, member), complete (id, text)
- TeamMessage {"to":"member1","text":"…"}, TeamBroadcast {"text":"…"}
- TeamMembers {}: who does what
- TeamShutdown {}: end the team early. It ends by itself with your answer`;

/** Makes `count` worktrees, or none if one fails. Members that may only read need none. */
export async function isolate(
  lead: Session,
  count: number,
): Promise<Isolation[]> {
  const worktrees: Isolation[] = [];
  try {
    while (worktrees.length < count && lead.permissions.mode !== 'plan')
      worktrees.push(await Isolation.create(lead));
  } catch (error) {
    for (const worktree of worktrees) await worktree.close();
    throw error;
  }
  return worktrees;
}

export function form(lead: Session, setup: TeamSetup, tasks: string[]): Team {
  const team = new Team(lead, setup);
  for (const text of tasks) team.board.add(text);
  team.dispatch();
  return team;
}

export function introduce(team: Team): ToolResult & { content: string } {
  const content = [listMembers(team), listTasks(team), GUIDE].join('\n');
  return { content, view: viewOf(team) };
}

export function members(team: Team): string {
  return listMembers(team);
}

export function task(team: Team, caller: string, input: TaskInput): string {
  const answer = TASK_ACTIONS[input.action](team, caller, input);
  team.dispatch();
  return answer;
}

type TaskAction = (team: Team, caller: string, input: TaskInput) => string;

const TASK_ACTIONS: Record<TaskInput['action'], TaskAction> = {
  list: listTasks,

  create(team, caller, { text, member }) {
    if (!text?.trim()) throw new Error('Give the task as "text".');
    const owner = member ? team.member(member).name : undefined;
    team.charge(caller);
    return `Created task ${team.board.add(text, owner).id}.`;
  },

  assign(team, caller, { id, member }) {
    const { name } = team.member(member);
    team.charge(caller);
    team.board.assign(team.board.get(id), name);
    return `Assigned task ${id} to ${name}.`;
  },

  claim(team, caller, { id }) {
    if (caller === LEAD)
      throw new Error('Only members claim tasks. Use "assign" or "complete".');
    const wanted = id ? team.board.get(id) : team.board.nextFor(caller);
    if (!wanted) return 'No task is open. Give your answer.';
    if (team.board.heldBy(caller).includes(wanted))
      return `Task ${id} is already yours. Do it now.`;
    return team.claim(wanted, team.member(caller));
  },

  complete(team, caller, { id, text }) {
    const done = team.board.get(id ?? team.board.heldBy(caller)[0]?.id);
    if (caller !== LEAD && done.owner !== caller)
      throw new Error(`Task ${done.id} is not yours.`);
    if (caller !== LEAD && !text?.trim())
      throw new Error('Give the result as "text".');
    team.complete(done, caller, text ?? '');
    return `Task ${done.id} is done.`;
  },
};

export function message(
  team: Team,
  caller: string,
  to: string,
  text: string,
): string {
  const name = to.toLowerCase() === LEAD ? LEAD : team.member(to).name;
  if (name === caller) throw new Error(`You are ${caller}. Name someone else.`);
  team.charge(caller);
  team.send(caller, name, text);
  return `Sent to ${name}.`;
}

export function broadcast(team: Team, caller: string, text: string): string {
  const alive = team.members.filter((one) => one.alive).map(({ name }) => name);
  const others = [LEAD, ...alive].filter((name) => name !== caller);
  team.charge(caller);
  for (const name of others) team.send(caller, name, text);
  return `Sent to ${others.join(', ') || 'nobody'}.`;
}

export async function wait(
  team: Team,
  { progress }: ToolContext,
): Promise<ToolResult> {
  await team.wait(() => progress(liveView(team)));
  return report(team);
}

export async function shutDown(team: Team, force = false): Promise<ToolResult> {
  if (team.working && !force) {
    throw new Error(
      'Members are still working. Call TeamWait, or set "force" to stop them.',
    );
  }
  await team.close();
  return report(team, 'The team has ended.');
}

/** The end of the lead's turn would stop the members, so it waits and hears them out. */
export async function holdLead(
  team: Team,
  lead: Session,
): Promise<string | undefined> {
  if (team.working) lead.notify('info', 'Waiting for the team.');
  await team.wait();
  return team.working || team.news.length > 0
    ? report(team).content
    : undefined;
}
