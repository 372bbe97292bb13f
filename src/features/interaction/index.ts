import type { Extension } from '../../agent/extension.ts';
import { askUserQuestion } from './ask-user.ts';
import { remindOfRepeats } from './repeats.ts';
import { think } from './think.ts';
import { todoWrite } from './todos.ts';

export function createInteractionExtension(): Extension {
  return {
    name: 'interaction',
    tools: [todoWrite, think, askUserQuestion],
    afterTool: remindOfRepeats(),
  };
}
