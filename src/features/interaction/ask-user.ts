import * as z from 'zod';
import { defineTool } from '../../agent/tool.ts';
import type { Choice } from '../../protocol/request.ts';

const OWN_WORDS: Choice = {
  id: 'own',
  label: 'Type an answer',
  takesText: true,
};
const MAX_WAIT_SECONDS = 86_400;

const option = z.lazy(() =>
  z.union([
    z.string(),
    z.object({ label: z.string(), description: z.string().optional() }),
  ]),
);

export const askUserQuestion = defineTool({
  name: 'AskUserQuestion',
  description: 'Ask the user something that only they can decide.',
  deferred: 'ask the user {question, options?, default_answer?}',
  input: z.lazy(() =>
    z.object({
      question: z.string(),
      options: z.array(option).optional(),
      default_answer: z.string().optional().describe('Used if nobody answers'),
      timeout: z.number().positive().optional().describe('Seconds to wait'),
    }),
  ),
  title: ({ question }) => question,
  accesses: () => [],
  async run(input, { session, signal, callId }) {
    const offered = (input.options ?? []).map(toChoice);
    const seconds = Math.min(input.timeout ?? Infinity, MAX_WAIT_SECONDS);
    const answer = await session.requests.ask(
      { title: input.question, choices: [...offered, OWN_WORDS], callId },
      AbortSignal.any([signal, AbortSignal.timeout(Math.ceil(seconds * 1000))]),
    );
    if (answer !== 'unanswered') {
      const picked = offered.find(({ id }) => id === answer.choice);
      return `The user answered: ${picked?.label ?? answer.text ?? ''}`;
    }
    if (signal.aborted) throw new Error('The user interrupted.');
    return input.default_answer === undefined
      ? 'Nobody answered. Go on with your best judgement, and say what you assumed.'
      : `Nobody answered, so the default holds: ${input.default_answer}`;
  },
});

function toChoice(given: z.infer<typeof option>, index: number): Choice {
  const id = String(index);
  return typeof given === 'string'
    ? { id, label: given }
    : { id, label: given.label, detail: given.description };
}
