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
    onTurnEnd(session) {
      teams.delete(session);
    },
  };
}
