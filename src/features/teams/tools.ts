import * as z from 'zod';
import type { Session } from '../../agent/session.ts';
import { defineTool, type Tool, type ToolContext } from '../../agent/tool.ts';
import type { Team } from './team.ts';

const DEFAULT_SIZE = 3;
const MAX_SIZE = 6;
const MAX_FIRST_TASKS = 100;

/** Each team, by the session that leads it. */
export type Teams = WeakMap<Session, Team>;
type Actions = typeof import('./actions.ts');

export interface TaskInput {
  action: 'create' | 'list' | 'assign' | 'claim' | 'complete';
  id?: number;
  text?: string;
  member?: string;
}

/** What a member then does is judged call by call. */
const accesses = (): [] => [];

export function teamCreate(teams: Teams): Tool {
  const forming = new WeakSet<Session>();
  return defineTool({
    name: 'TeamCreate',
    companions: [
      'TeamMembers',
      'TeamTask',
      'TeamMessage',
      'TeamBroadcast',
      'TeamWait',
      'TeamShutdown',
    ],
    deferred: 'split a big job among parallel agents',
    description:
      'Form a team that works on tasks in parallel. Members do not see this conversation, so make each task complete in itself.',
    input: z.lazy(() =>
      z.object({
        tasks: z.array(z.string().min(1)).max(MAX_FIRST_TASKS).optional(),
        goal: z.string().optional().describe('What every member should know'),
        members: z.number().int().min(1).max(MAX_SIZE).default(DEFAULT_SIZE),
        isolation: z
          .enum(['worktree'])
          .optional()
          .describe('A git worktree for each member; returns branches'),
      }),
    ),
    spawns: true,
    accesses,
    title: ({ goal }) => goal ?? '',
    async run({ tasks = [], goal, members: size, isolation }, { session }) {
      const { form, introduce, isolate } = await import('./actions.ts');
      if (teams.has(session) || forming.has(session))
        throw new Error(
          'There is a team. Use TeamTask, or TeamShutdown first.',
        );
      forming.add(session);
      const worktrees = await isolate(session, isolation ? size : 0).finally(
        () => forming.delete(session),
      );
      const memberTools = sharedTools(teams);
      const team = form(session, { size, goal, memberTools, worktrees }, tasks);
      teams.set(session, team);
      return introduce(team);
    },
  });
}

export function leadTools(teams: Teams): Tool[] {
  return [
    ...sharedTools(teams),
    defineTool({
      name: 'TeamWait',
      description: 'Wait until the members finish or need you. Input: {}',
      input: z.lazy(() => z.object({})),
      accesses,
      async run(_, context) {
        const { actions, team } = await join(teams, context);
        return actions.wait(team, context);
      },
    }),
    defineTool({
      name: 'TeamShutdown',
      description: 'End the team. With force, even while members work.',
      input: z.lazy(() => z.object({ force: z.boolean().optional() })),
      accesses,
      async run({ force }, context) {
        const { actions, team } = await join(teams, context);
        const result = await actions.shutDown(team, force);
        teams.delete(context.session);
        return result;
      },
    }),
  ];
}

function sharedTools(teams: Teams): Tool[] {
  return [
    defineTool<TaskInput>({
      name: 'TeamTask',
      description:
        'The task board: create (text, member?), list, assign (id, member), claim (id?), complete (id, text: the result).',
      input: z.lazy(() =>
        z.object({
          action: z.enum(['create', 'list', 'assign', 'claim', 'complete']),
          id: z.number().int().optional(),
          text: z.string().optional(),
          member: z.string().optional(),
        }),
      ),
      accesses,
      title: ({ action, id }) => (id ? `${action} ${id}` : action),
      async run(input, context) {
        const { actions, team, caller } = await join(teams, context);
        return actions.task(team, caller, input);
      },
    }),
    defineTool({
      name: 'TeamMessage',
      description: 'Send a message to a member, or to "lead".',
      input: z.lazy(() =>
        z.object({ to: z.string(), text: z.string().min(1) }),
      ),
      accesses,
      title: ({ to }) => to,
      async run({ to, text }, context) {
        const { actions, team, caller } = await join(teams, context);
        return actions.message(team, caller, to, text);
      },
    }),
    defineTool({
      name: 'TeamBroadcast',
      deferred: 'message the whole team',
      description: 'Send a message to everyone in the team.',
      input: z.lazy(() => z.object({ text: z.string().min(1) })),
      accesses,
      async run({ text }, context) {
        const { actions, team, caller } = await join(teams, context);
        return actions.broadcast(team, caller, text);
      },
    }),
    defineTool({
      name: 'TeamMembers',
      deferred: 'see who does what',
      description: 'List the members and what they are doing. Input: {}',
      input: z.lazy(() => z.object({})),
      accesses,
      async run(_, context) {
        const { actions, team } = await join(teams, context);
        return actions.members(team);
      },
    }),
  ];
}

/** The caller's team, and its name there. */
async function join(
  teams: Teams,
  { session }: ToolContext,
): Promise<{ actions: Actions; team: Team; caller: string }> {
  const actions = await import('./actions.ts');
  const own = teams.get(session);
  const team = own ?? (session.parent && teams.get(session.parent));
  if (team && (own || team.members.some((one) => one.session === session)))
    return { actions, team, caller: team.nameOf(session) };
  throw new Error(
    session.parent
      ? 'You are not in a team. Do the work yourself.'
      : 'There is no team. Form one with TeamCreate; it lasts until you answer.',
  );
}
