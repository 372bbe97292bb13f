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
    ...repeats,
    brief: forget,
    // What was read is about to leave the context, so reading it again is right.
    beforeCompaction: (session) => forget(session) ?? todoList(session),
  };
}
