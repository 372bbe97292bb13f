import type { Step } from '../../../services/workflow/schema.ts';
import type { Mapping } from './model/edit.ts';
import type { FieldSpec } from './model/fields.ts';

interface StepType {
  label: string;
  hint: string;
  /** What a new step starts with. */
  blank: Mapping;
  /** The first sums the step up on its node. */
  fields: FieldSpec[];
}

const prompt: FieldSpec = { key: 'prompt', label: 'Prompt', kind: 'text' };
const message: FieldSpec = { key: 'message', label: 'Message', kind: 'text' };
const options: FieldSpec = {
  key: 'options',
  label: 'Options',
  kind: 'lines',
  example: 'approve\nreject',
};

export const STEP_TYPES: Record<Step['type'], StepType> = {
  agent: {
    label: 'Agent',
    hint: 'Runs the agent',
    blank: {},
    fields: [
      prompt,
      { key: 'tools', label: 'Tools', kind: 'lines', example: 'Read\nGrep' },
      { key: 'max_turns', label: 'Most turns', kind: 'number' },
      { key: 'fresh_context', label: 'Fresh context', kind: 'flag' },
      { key: 'read_only', label: 'Read only', kind: 'flag' },
    ],
  },
  llm: {
    label: 'LLM',
    hint: 'Gets one reply',
    blank: {},
    fields: [
      prompt,
      { key: 'system', label: 'System prompt', kind: 'text' },
      {
        key: 'schema',
        label: 'JSON Schema of the reply',
        kind: 'json',
        example: '{ "type": "object" }',
      },
    ],
  },
  tool: {
    label: 'Tool',
    hint: 'Calls a tool',
    blank: { tool: 'Bash' },
    // Its fields come from the tool's schema.
    fields: [],
  },
  skill: {
    label: 'Skill',
    hint: 'Runs a skill',
    blank: {},
    fields: [
      { key: 'skill', label: 'Skill', kind: 'line' },
      { key: 'args', label: 'Arguments', kind: 'text' },
    ],
  },
  vote: {
    label: 'Vote',
    hint: 'Counts answers',
    blank: { options: ['approve', 'reject'] },
    fields: [
      prompt,
      options,
      { key: 'voters', label: 'Voters', kind: 'number', example: '3' },
    ],
  },
  loop: {
    label: 'Loop',
    hint: 'Repeats steps',
    blank: { max: 3, steps: [] },
    fields: [
      { key: 'max', label: 'Most rounds', kind: 'number' },
      {
        key: 'while',
        label: 'While',
        kind: 'line',
        example: '!steps.check.ok',
      },
      { key: 'over', label: 'Over', kind: 'scalar', example: 'inputs.folders' },
      { key: 'as', label: 'Name of each item', kind: 'line' },
    ],
  },
  branch: {
    label: 'Branch',
    hint: 'Takes one of two ways',
    // biome-ignore lint/suspicious/noThenProperty: a list, so never awaited
    blank: { then: [] },
    fields: [
      {
        key: 'condition',
        label: 'Condition',
        kind: 'line',
        example: 'steps.check.ok',
      },
    ],
  },
  parallel: {
    label: 'Parallel',
    hint: 'Runs steps at once',
    blank: { steps: [] },
    fields: [],
  },
  break: { label: 'Break', hint: 'Leaves the loop', blank: {}, fields: [] },
  assert: {
    label: 'Assert',
    hint: 'Fails unless true',
    blank: {},
    fields: [
      {
        key: 'that',
        label: 'Condition',
        kind: 'line',
        example: 'steps.check.ok',
      },
      message,
    ],
  },
  pause: {
    label: 'Pause',
    hint: 'Asks a person',
    blank: {},
    fields: [message, options],
  },
};

export const ID_FIELD: FieldSpec = { key: 'id', label: 'Id', kind: 'line' };

export const COMMON_FIELDS: FieldSpec[] = [
  { key: 'if', label: 'Only if', kind: 'line' },
  { key: 'verify', label: 'Verify with a command', kind: 'text' },
  { key: 'retries', label: 'Retries', kind: 'number' },
  { key: 'retry_delay', label: 'Seconds between retries', kind: 'number' },
  { key: 'timeout', label: 'Time limit in seconds', kind: 'number' },
  { key: 'continue_on_error', label: 'Go on after a failure', kind: 'flag' },
];

export function stepType(type: string): StepType {
  if (Object.hasOwn(STEP_TYPES, type)) return STEP_TYPES[type as Step['type']];
  return {
    label: 'Unknown step',
    hint: '',
    blank: {},
    fields: [{ key: 'type', label: 'Type', kind: 'line' }],
  };
}
