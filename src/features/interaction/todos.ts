import * as z from 'zod';
import type { Session } from '../../agent/session.ts';
import { defineTool } from '../../agent/tool.ts';
import type { ChecklistItem } from '../../protocol/view.ts';

export const todoWrite = defineTool({
  name: 'TodoWrite',
  description:
    'Replace the todo list. Use for jobs of several steps; keep one in_progress.',
  input: z.lazy(() =>
    z.object({
      todos: z.array(
        z.object({
          content: z.string(),
          activeForm: z.string().optional(),
          status: z.enum(['pending', 'in_progress', 'completed']),
        }),
      ),
    }),
  ),
  // Other agents' lists number and rank their items. Here the order does both.
  adapt: ({ todos, ...rest }) => ({
    ...rest,
    todos: Array.isArray(todos)
      ? todos.map((one) => ({ ...one, id: null, priority: null }))
      : todos,
  }),
  accesses: () => [],
  run({ todos }, { session }) {
    session.log.setState('todos', todos);
    const items = todos.map(
      ({ content, activeForm, status }): ChecklistItem => ({
        text: (status === 'in_progress' && activeForm) || content,
        status,
      }),
    );
    const done = todos.filter(({ status }) => status === 'completed').length;
    return {
      content: `Todo list saved: ${done} of ${todos.length} completed.`,
      view: { kind: 'checklist', items },
    };
  },
});

/** The current list, for a model that can no longer see its own call. */
export function todoList({ log }: Session): string | undefined {
  const todos = log.state<{ content: string; status: string }[]>('todos') ?? [];
  const lines = todos.map(({ content, status }) => `- [${status}] ${content}`);
  return lines.length > 0 ? `## Todo list\n${lines.join('\n')}` : undefined;
}
