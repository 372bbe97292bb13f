import type { Extension } from '../../agent/extension.ts';
import { askUserQuestion } from './ask-user.ts';
import { remindOfRepeats } from './repeats.ts';
import { think } from './think.ts';
import { todoList, todoWrite } from './todos.ts';

export function createInteractionExtension(): Extension {
  return {
    name: 'interaction',
    tools: [todoWrite, think, askUserQuestion],
    beforeCompaction: todoList,
    afterTool: remindOfRepeats(),
  };
}
