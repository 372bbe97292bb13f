import * as z from 'zod';
import { defineTool } from '../../agent/tool.ts';

export const think = defineTool({
  name: 'Think',
  description: 'Reason about a hard step before acting. It changes nothing.',
  deferred: 'reason about a hard step {thought}',
  input: z.lazy(() => z.object({ thought: z.string() })),
  accesses: () => [],
  run: ({ thought }) => ({
    content: 'Noted.',
    view: { kind: 'text', text: thought },
  }),
});
