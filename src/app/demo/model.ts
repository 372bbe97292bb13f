import {
  type AssistantMessage,
  type JsonObject,
  type Message,
  textOf,
} from '../../protocol/message.ts';
import type { Model } from '../../services/llm/model.ts';
import type { ModelRequest } from '../../services/llm/provider.ts';
import { DEMO_PROJECT } from './project.ts';

export const DEMO_PROMPT = 'Fix the failing test.';

type Step = [say: string, tool: string, input: JsonObject];

const { source, testCommand, bug, fix } = DEMO_PROJECT;
const STEPS: readonly Step[] = [
  ['First I run the test.', 'Bash', { command: testCommand }],
  ['Where is the total computed?', 'Grep', { pattern: 'total' }],
  [`In ${source}.`, 'Read', { file_path: source }],
  [
    'The discount is added instead of subtracted.',
    'Edit',
    { file_path: source, old_string: bug, new_string: fix },
  ],
  ['Now the test again.', 'Bash', { command: testCommand }],
];

/** A fixed script in place of a model. The tools that it calls are real. */
export const demoModel: Model = {
  name: 'demo (scripted)',
  contextWindow: 128_000,
  provider: { complete },
};

async function complete({
  messages,
  onDelta,
}: ModelRequest): Promise<AssistantMessage> {
  const index = messages.filter(({ role }) => role === 'assistant').length;
  const step = STEPS[index];
  const text = step?.[0] ?? closingWords(messages);
  onDelta?.({ kind: 'text', text });
  const parts: AssistantMessage['parts'] = [{ type: 'text', text }];
  if (step) {
    parts.push({
      type: 'call',
      id: `demo_${index}`,
      name: step[1],
      input: step[2],
    });
  }
  const origin = { api: 'demo', host: '', model: 'demo' };
  return { role: 'assistant', parts, stop: 'end', origin };
}

function closingWords(messages: readonly Message[]): string {
  const last = messages.at(-1);
  const label = 'This demo is a script, not a model; the tools were real.';
  if (last?.role !== 'tool') return `${label} It has nothing more to say.`;
  const output = textOf(last).trim();
  return !last.isError && output.includes('PASS')
    ? `Fixed: \`${source}\` added the discount instead of subtracting it. The test now says \`${output}\`.\n\n${label}`
    : `The test does not pass: ${output}\n\n${label}`;
}
