import type { Extension } from '../../agent/extension.ts';
import { askUserQuestion } from './ask-user.ts';
import { think } from './think.ts';
import { todoWrite } from './todos.ts';

export const interaction: Extension = {
  name: 'interaction',
  tools: [todoWrite, think, askUserQuestion],
};
