/**
 * Remembers facts from one session to the next, as Markdown files.
 *
 * store.ts holds the memories, in the form of format.ts and the folders of
 * places.ts. At a prompt, recall.ts tells the model of those that search.ts finds
 * and relevance.ts keeps. refine.ts distils new ones from a finished turn.
 *
 * - actions.ts serves the Memory tool and the slash command.
 * - notes.ts keeps short-lived notes.
 */

import { type Extension, perSession } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import { defineTool, type Tool } from '../../agent/tool.ts';
import { oneLine } from '../../platform/clip.ts';
import { messageOf } from '../../platform/errors.ts';
import { isStored } from '../../services/storage/blobs.ts';
import { type MemoryInput, memoryInput } from './input.ts';
import { listNotes } from './notes.ts';
import { memoryFolders } from './places.ts';
import type { MemoryServices, MemoryStore } from './store.ts';

type StoreOf = (session: Session) => Promise<MemoryStore>;

export function createMemoryExtension(services: MemoryServices): Extension {
  const { config } = services;
  const foldersOf = perSession(({ setup }) => memoryFolders(config, setup));
  const turnOf = perSession(() => ({ start: 0 }));
  const storeOf: StoreOf = perSession(async (session) => {
    const { MemoryStore } = await import('./store.ts');
    return new MemoryStore(services, session.setup, (text) =>
      session.notify('warning', text),
    );
  });

  return {
    name: 'memory',
    tools: [memoryTool(storeOf)],
    commands: [
      {
        name: 'memory',
        usage: '[add|search|forget …]',
        description: 'list, add, search or forget memories',
        chinese: '列出、添加、搜索或删除记忆',
        async run(args, session) {
          const { runCommand } = await import('./actions.ts');
          return runCommand(await storeOf(session), args, session);
        },
      },
    ],
    async onPrompt(prompt, session) {
      if (!prompt || !Object.values(foldersOf(session)).some(isStored))
        return undefined;
      const store = await storeOf(session);
      try {
        const memories = await store.list();
        if (memories.length === 0) return undefined;
        const { recall } = await import('./recall.ts');
        return await recall(store, memories, prompt, session);
      } catch (error) {
        store.warn(`No memories were recalled: ${messageOf(error)}`);
        return undefined;
      }
    },
    beforeCompaction: listNotes,
    onTurnStart(session) {
      turnOf(session).start = session.log.messages.length;
    },
    async onTurnEnd(session) {
      const settings = config.get((all) => all.memory);
      const mayStore =
        config.folders.writable && session.permissions.mode !== 'plan';
      if (!settings?.refine || !mayStore) return;
      const { refine } = await import('./refine.ts');
      const messages = session.log.history().slice(turnOf(session).start);
      await refine(
        await storeOf(session),
        session,
        messages,
        settings.refineSeconds,
      );
    },
  };
}

function memoryTool(storeOf: StoreOf): Tool<MemoryInput> {
  return defineTool({
    name: 'Memory',
    deferred: 'remember or look up facts',
    description:
      'add: keep text for later sessions of this project (scope "user": of all projects). note: keep a working note for this session. search: find memories by text. list: show memories and notes. Store no secrets. Only the user can delete.',
    input: memoryInput,
    title: ({ action, text }) => oneLine(`${action} ${text ?? ''}`),
    async accesses(input, { session }) {
      // Only a user-wide memory reaches beyond this project.
      if (input.action !== 'add' || input.scope !== 'user') return [];
      const { draftOf } = await import('./actions.ts');
      const store = await storeOf(session);
      return [
        { kind: 'write', path: store.fileFor(draftOf(store, input, session)) },
      ];
    },
    preview: ({ text }) => ({ kind: 'text', text: text ?? '' }),
    async run(input, { session }) {
      const { runTool } = await import('./actions.ts');
      return runTool(await storeOf(session), input, session);
    },
  });
}
