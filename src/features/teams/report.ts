import type { ToolResult } from '../../agent/tool.ts';
import { head, oneLine } from '../../platform/clip.ts';
import type { ChecklistItem, View } from '../../protocol/view.ts';
import type { Task } from './board.ts';
import type { Member } from './member.ts';
import type { Team } from './team.ts';

const LINE_CHARS = 72;
const SHOWN_TASKS = 8;

export function listTasks({ board }: Team): string {
  return board.tasks.map(taskLine).join('\n') || 'There are no tasks.';
}

export function listMembers(team: Team): string {
  return team.members.map((member) => memberLine(team, member)).join('\n');
}

/** A line for each member, and the first unfinished tasks. */
export function liveView(team: Team): View {
  const members = team.members.map(
    (member): ChecklistItem => ({
      text: memberLine(team, member),
      status: member.state === 'working' ? 'in_progress' : 'pending',
    }),
  );
  const tasks = unfinished(team)
    .slice(0, SHOWN_TASKS)
    .map(
      (task): ChecklistItem => ({
        text: taskLine(task),
        status: task.status === 'claimed' ? 'in_progress' : 'pending',
      }),
    );
  const total: ChecklistItem = { text: tally(team), status: 'pending' };
  return { kind: 'checklist', items: [...members, ...tasks, total] };
}

/** Text, since a checklist in a result would replace the user's to-do list. */
export function viewOf(team: Team): View {
  const text = [tally(team), listMembers(team), listTasks(team)].join('\n');
  return { kind: 'text', text };
}

/** Tells the lead its news, once, and how things stand. */
export function report(
  team: Team,
  advice = adviceFor(team),
): ToolResult & { content: string } {
  const left = unfinished(team).map((task) =>
    `${taskLine(task)} ${task.result ?? ''}`.trim(),
  );
  const content = [...team.takeNews(), tally(team), ...left, advice].join('\n');
  return { content, view: viewOf(team) };
}

function adviceFor(team: Team): string {
  if (team.working) return 'Members are still working. Call TeamWait to go on.';
  if (!team.members.some(({ alive }) => alive))
    return 'No member is left. Do the rest yourself.';
  if (team.board.tasks.length === 0)
    return 'Everyone is waiting for work. Create tasks with TeamTask.';
  return unfinished(team).length > 0
    ? 'Everyone is waiting, so nothing will happen until you act: answer with TeamMessage, complete a task with TeamTask, or do it yourself.'
    : 'Check the results, then give your answer.';
}

function unfinished({ board }: Team): Task[] {
  return board.tasks.filter(({ status }) => status !== 'done');
}

function tally(team: Team): string {
  const total = team.board.tasks.length;
  return `${total - unfinished(team).length} of ${total} tasks done.`;
}

function memberLine(team: Team, { name, state, activity }: Member): string {
  const ids = team.board.heldBy(name).map(({ id }) => id);
  const task = ids.length > 0 ? ` on task ${ids.join(', ')}` : '';
  const status = state === 'idle' && task ? 'waiting' : state;
  const doing = state === 'working' && activity ? ` · ${activity}` : '';
  return shortLine(`${name}: ${status}${task}${doing}`);
}

function taskLine({ id, status, owner, text }: Task): string {
  return `Task ${id} (${status}${owner ? `, ${owner}` : ''}): ${shortLine(text)}`;
}

function shortLine(text: string): string {
  const line = oneLine(text);
  return line.length > LINE_CHARS ? `${head(line, LINE_CHARS - 1)}…` : line;
}
