import type { Extension } from '../../agent/extension.ts';
import { askUserQuestion } from './ask-user.ts';
import { watchRepeats } from './repeats.ts';
import { think } from './think.ts';
import { todoList, todoWrite } from './todos.ts';

export function createInteractionExtension(): Extension {
  const { forget, ...repeats } = watchRepeats();
  return {
    name: 'interaction',
    tools: [todoWrite, think, askUserQuestion],
    commands: [
      {
        name: 'copy',
        usage: '[code]',
        description: 'copy the last answer, or its last code block',
        chinese: '复制上一条回答，或其中最后一个代码块',
        anytime: true,
        personal: true,
        run: async (what, session) =>
          (await import('./copy.ts')).copyAnswer(what, session),
      },
    ],
    ...repeats,
    brief: forget,
    // What was read is about to leave the context, so reading it again is right.
    beforeCompaction: (session) => forget(session) ?? todoList(session),
  };
}
