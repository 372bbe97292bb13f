/**
 * Lets one session lead several others, which share a list of tasks.
 *
 * tools.ts declares the tools, and actions.ts carries them out on a team
 * (team.ts). The team gives the tasks of its board (board.ts) to its members
 * (member.ts), and carries their messages. report.ts shows how they are doing.
 */
import type { Extension } from '../../agent/extension.ts';
import type { Tool } from '../../agent/tool.ts';
import { leadTools, type Teams, teamCreate } from './tools.ts';

export function createTeamsExtension(): Extension {
  const teams: Teams = new WeakMap();
  let later: Tool[] | undefined;
  return {
    name: 'teams',
    tools: [teamCreate(teams)],
    laterTools() {
      later ??= leadTools(teams);
      return later;
    },
    async beforeStop(session) {
      const team = teams.get(session);
      return team && (await import('./actions.ts')).holdLead(team, session);
    },
    async beforeCompaction(session) {
      const team = teams.get(session);
      return team && (await import('./actions.ts')).introduce(team).content;
    },
    async onTurnEnd(session) {
      const team = teams.get(session);
      teams.delete(session);
      await team?.close();
    },
  };
}
