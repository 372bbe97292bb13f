import type { Extension } from '../../agent/extension.ts';

export const context: Extension = {
  name: 'context',
  commands: [
    {
      name: 'compact',
      usage: '[focus]',
      description: 'summarise the conversation to free the context window',
      run: async (focus, session) =>
        (await import('./commands.ts')).compact(focus, session),
    },
    {
      name: 'context',
      description: 'show what fills the context window',
      anytime: true,
      run: async (_, session) =>
        (await import('./commands.ts')).describe(session),
    },
  ],
};
