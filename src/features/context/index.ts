import type { Extension } from '../../agent/extension.ts';

export const context: Extension = {
  name: 'context',
  commands: [
    {
      name: 'compact',
      usage: '[focus]',
      description: 'summarise the conversation to free the context window',
      chinese: '总结对话以释放上下文窗口',
      run: async (focus, session) =>
        (await import('./commands.ts')).compact(focus, session),
    },
    {
      name: 'context',
      description: 'show what fills the context window',
      chinese: '显示上下文窗口的占用',
      anytime: true,
      run: async (_, session) =>
        (await import('./commands.ts')).describe(session),
    },
  ],
};
