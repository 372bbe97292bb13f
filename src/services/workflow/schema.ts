import * as z from 'zod';

const text = z.string().min(1);
const name = z
  .string()
  .regex(
    /^[A-Za-z_][\w-]*$/,
    'a name starts with a letter, and holds only letters, digits, _ and -',
  );
const condition = z.union([text, z.boolean()], 'expected an expression');
const mapping = z.record(z.string(), z.unknown());
const options = z.array(text).max(100);
const DAY = 86_400;

/** A `max` that an expression gives is held to this when the loop starts. */
export const MAX_ROUNDS = 10_000;
const BOUND = `a loop needs "max": a whole number from 1 to ${MAX_ROUNDS}, or an expression`;
const bound = z.union(
  [
    z.int(BOUND).min(1, BOUND).max(MAX_ROUNDS, BOUND),
    z.string().regex(/^\s*\$\{\{[\s\S]*\}\}\s*$/, BOUND),
  ],
  BOUND,
);

const common = z.strictObject({
  id: name.optional().describe('Names the result: steps.<id>'),
  if: condition.optional().describe('The step is skipped unless this holds'),
  retries: z.int().min(0).max(100).optional().describe('Further attempts'),
  retry_delay: z.number().min(0).max(DAY).optional().describe('In seconds'),
  timeout: z.number().positive().max(DAY).optional().describe('In seconds'),
  continue_on_error: z.boolean().optional(),
  verify: text.optional().describe('A command whose exit code decides'),
});

const toolStep = common.extend({
  type: z.literal('tool'),
  tool: text,
  args: mapping.default({}),
});
const llmStep = common.extend({
  type: z.literal('llm'),
  prompt: text,
  system: text.optional(),
  schema: mapping.optional().describe('A JSON Schema for the reply'),
});
const skillStep = common.extend({
  type: z.literal('skill'),
  skill: text,
  args: z.string().optional(),
});
const assertStep = common.extend({
  type: z.literal('assert'),
  that: condition,
  message: text.optional(),
});
const agentStep = common.extend({
  type: z.literal('agent'),
  prompt: text,
  fresh_context: z.boolean().optional(),
  tools: z.array(text).optional(),
  read_only: z.boolean().optional(),
  max_turns: z.int().min(1).optional(),
});
const breakStep = common.extend({ type: z.literal('break') });
const pauseStep = common.extend({
  type: z.literal('pause'),
  message: text,
  options: options.min(1).optional(),
});
const voteStep = common.extend({
  type: z.literal('vote'),
  prompt: text,
  options: options.min(2),
  voters: z.int().min(1).max(25).default(3),
});

type Common = z.infer<typeof common>;
type Condition = z.infer<typeof condition>;

// The steps that hold steps are typed by hand, as inference cannot recurse.
interface BranchStep extends Common {
  type: 'branch';
  condition: Condition;
  then: Step[];
  else?: Step[];
}
export interface LoopStep extends Common {
  type: 'loop';
  max: number | string;
  while?: Condition;
  over?: string | unknown[];
  as?: string;
  steps: Step[];
}
interface ParallelStep extends Common {
  type: 'parallel';
  steps: Step[];
}
export type Step =
  | z.infer<typeof toolStep>
  | z.infer<typeof llmStep>
  | z.infer<typeof skillStep>
  | z.infer<typeof assertStep>
  | z.infer<typeof agentStep>
  | z.infer<typeof breakStep>
  | z.infer<typeof pauseStep>
  | z.infer<typeof voteStep>
  | BranchStep
  | LoopStep
  | ParallelStep;
export type StepOf<Type extends Step['type']> = Extract<Step, { type: Type }>;

const steps: z.ZodType<Step[]> = z.array(z.lazy(() => stepSchema)).min(1);

const stepSchema: z.ZodType<Step> = z.discriminatedUnion('type', [
  toolStep,
  llmStep,
  skillStep,
  assertStep,
  agentStep,
  common.extend({
    type: z.literal('branch'),
    condition,
    // biome-ignore lint/suspicious/noThenProperty: a list, so never awaited
    then: steps,
    else: steps.optional(),
  }),
  common.extend({
    type: z.literal('loop'),
    max: bound,
    while: condition.optional(),
    over: z
      .union([text, z.array(z.unknown())], 'expected a list or an expression')
      .optional(),
    as: z
      .string()
      .regex(/^[A-Za-z_]\w*$/, 'use only letters, digits and _')
      .optional(),
    steps,
  }),
  breakStep,
  pauseStep,
  common.extend({ type: z.literal('parallel'), steps }),
  voteStep,
]);

const inputSchema = z.strictObject({
  description: z.string().optional(),
  type: z.enum(['string', 'number', 'boolean', 'array', 'object']).optional(),
  default: z.unknown().optional(),
  required: z.boolean().optional(),
});

/** A bare expression gets its braces, so that every output is a template. */
const output = text.overwrite((value) =>
  value.includes('${{') ? value : `\${{ ${value} }}`,
);

export const workflowSchema = z.strictObject({
  name: text,
  description: z.string().optional(),
  inputs: z.record(name, inputSchema).default({}),
  outputs: z.record(name, output).default({}),
  steps,
});

export type Input = z.infer<typeof inputSchema>;
export type Workflow = z.infer<typeof workflowSchema>;

/** What `steps.<id>` holds. */
export const RESULT_FIELDS = ['ok', 'output', 'json', 'error', 'exit_code'];

/** The schema that is published for editors. */
export function workflowJsonSchema(): object {
  return {
    title: 'minicode workflow',
    ...z.toJSONSchema(workflowSchema, { io: 'input' }),
  };
}
