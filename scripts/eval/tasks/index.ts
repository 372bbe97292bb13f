import type { Task } from '../task.ts';
import { CODE } from './code.ts';
import { CREATE } from './create.ts';
import { EDIT } from './edit.ts';
import { FIND } from './find.ts';

export const TASKS: readonly Task[] = [...FIND, ...CREATE, ...EDIT, ...CODE];
