/**
 * Offers the model skills: instructions in files, loaded when they are needed.
 *
 * sources.ts says where skills may be, library.ts reads them, and skill.ts parses
 * one. briefing.ts tells the model which there are, in the lines of prompt.ts,
 * and use.ts gives it the one that it asks for, with placeholders.ts filled in.
 * install.ts adds and removes them, and listing.ts shows them to a person.
 */

import * as z from 'zod';
import { type Extension, perSession } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import type { SlashCommand } from '../../agent/slash.ts';
import { defineTool, type Tool } from '../../agent/tool.ts';
import { note, type TextPart } from '../../protocol/message.ts';
import { entryAgainst } from '../../services/permission/tool-list.ts';
import { SkillBriefing } from './briefing.ts';
import { Library, OPENED_FOLDERS, type OpenedFolders } from './library.ts';
import type { Skill } from './skill.ts';
import type { SkillSettings } from './sources.ts';

export function createSkillsExtension(setting: SkillSettings): Extension {
  const library = new Library(setting);
  const briefing = perSession((session) => new SkillBriefing(library, session));
  /** Bodies by the line that was typed: they join it as a hidden note. */
  const invoked = perSession(() => new Map<string, string>());

  /** What the model has still to be told of the skills that an earlier run loaded. */
  const movesOf = perSession(async (session): Promise<string[]> => {
    const opened = session.log.state<OpenedFolders>(OPENED_FOLDERS);
    if (!opened) return [];
    return (await import('./use.ts')).reopenFolders(library, session, opened);
  });

  const asCommand = (skill: Skill): SlashCommand => ({
    name: skill.name,
    usage: skill.hint || undefined,
    description: skill.description,
    async run(args, session) {
      const { openSkill } = await import('./use.ts');
      const current = (await library.find(skill.name)) ?? skill;
      const prompt = `/${skill.name} ${args}`.trim();
      invoked(session).set(prompt, openSkill(library, session, current, args));
      return { prompt };
    },
  });

  return {
    name: 'skills',
    tools: [skillTool(library)],
    commands: [
      {
        name: 'skills',
        description: 'list the skills',
        chinese: '列出技能',
        anytime: true,
        run: async () => (await import('./listing.ts')).listSkills(library),
      },
    ],
    laterCommands: () =>
      library
        .peek()
        .filter(({ forUser }) => forUser)
        .map(asCommand),
    async awaitName(name, session) {
      const named = library.own().filter((one) => one.name === name);
      for (const { problem } of (await library.load(named)).broken)
        session.notify('warning', problem);
    },
    async beforeTool(call, session) {
      for (const { name, disallowed } of library
        .restricting(session.root)
        .union(library.restricting(session))) {
        const rule = await entryAgainst(
          disallowed,
          call,
          session.permissions.places,
        );
        if (rule) return { deny: `/${name} disallows ${rule.text}` };
      }
      return undefined;
    },
    onTurnEnd: (session) => library.restricting(session).clear(),
    fixedPrompt: (session) =>
      offersSkills(session) ? briefing(session).shipped() : undefined,
    promptSection: (session) =>
      offersSkills(session) ? briefing(session).opening() : undefined,
    async onPrompt(prompt, session) {
      const body = invoked(session).get(prompt);
      invoked(session).delete(prompt);
      const news = await briefing(session).news();
      const moves = (await movesOf(session)).splice(0);
      const parts: TextPart[] = [...(news ? [news] : []), ...moves].map(
        (text) => note(text),
      );
      return body ? [...parts, { ...note(body), lasting: true }] : parts;
    },
  };
}

function offersSkills({ tools }: Session): boolean {
  return tools.offered.some(({ name }) => name === 'Skill');
}

function skillTool(library: Library): Tool {
  return defineTool({
    name: 'Skill',
    description:
      "Load a skill's instructions, then follow them. With no name, lists all skills.",
    deferred: 'load a skill {skill, args?}',
    input: z.lazy(() =>
      z.object({
        skill: z.string().optional(),
        args: z.string().optional(),
      }),
    ),
    title: ({ skill = '' }) => skill,
    accesses: () => [],
    async run({ skill = '', args = '' }, { session }) {
      const { answerCall } = await import('./use.ts');
      return answerCall(library, session, skill, args);
    },
  });
}
