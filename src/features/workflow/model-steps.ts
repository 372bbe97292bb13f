import * as z from 'zod';
import type { Session } from '../../agent/session.ts';
import { type SpawnOptions, withChild } from '../../agent/spawn.ts';
import { messageOf } from '../../platform/errors.ts';
import { parseJson } from '../../protocol/json.ts';
import type { JsonObject, Message } from '../../protocol/message.ts';
import { interpolateText } from '../../services/workflow/expression.ts';
import type { StepOf } from '../../services/workflow/schema.ts';
import { type Frame, scopeOf } from './frame.ts';
import { type Attempt, failed, succeeded } from './result.ts';
import { call } from './tool-steps.ts';

const MAX_ASKS = 3;
const PLAIN = 'Answer the request. You have no tools.';

export function runAgent(
  step: StepOf<'agent'>,
  frame: Frame,
  lastError?: string,
): Promise<Attempt> {
  const { session, conversation } = frame.run;
  const names = step.tools?.map((name) => session.tools.find(name)?.name);
  const options = {
    keepTool: (name: string) => names?.includes(name) ?? true,
    readOnly: step.read_only,
    maxReplies: step.max_turns,
  };
  const task = interpolateText(step.prompt, scopeOf(frame));
  const prompt = lastError
    ? `${task}\n\nThe last attempt failed: ${lastError}`
    : task;
  return inChild(frame, options, async (child) => {
    if (step.fresh_context) return answered(await ask(child, prompt));
    // A child for each step, since the steps' tools and limits differ.
    for (const message of conversation) child.record(message);
    const said: Message[] = [];
    child.subscribe((event) => {
      if (event.type === 'message') said.push(event.message);
    });
    return { ...answered(await ask(child, prompt)), said };
  });
}

export async function runSkill(
  step: StepOf<'skill'>,
  frame: Frame,
): Promise<Attempt> {
  const skill = interpolateText(step.skill, scopeOf(frame));
  const args = interpolateText(step.args ?? '', scopeOf(frame));
  if (!skill) return failed('"skill" is empty');
  const result = await call('Skill', { skill, args }, frame);
  if (!result.ok) return { result };
  return inChild(frame, {}, async (child) =>
    answered(await ask(child, result.output)),
  );
}

export function runLlm(step: StepOf<'llm'>, frame: Frame): Promise<Attempt> {
  const prompt = interpolateText(step.prompt, scopeOf(frame));
  const identity = interpolateText(step.system ?? PLAIN, scopeOf(frame));
  return inChild(frame, { identity, keepTool: () => false }, async (child) => {
    if (!step.schema) return answered(await ask(child, prompt));
    const json = await askForJson(child, prompt, step.schema as JsonObject);
    return succeeded(JSON.stringify(json), json);
  });
}

/** Most votes win, and of equals the option that is listed first. */
export async function runVote(
  step: StepOf<'vote'>,
  frame: Frame,
): Promise<Attempt> {
  const scope = scopeOf(frame);
  const prompt = interpolateText(step.prompt, scope);
  const options = step.options.map((one) => interpolateText(one, scope));
  const request = `${prompt}\n\nReply with exactly one of these, and nothing else:\n${options.join('\n')}`;
  const votes = await Promise.all(
    Array.from({ length: step.voters }, () =>
      inChild(frame, { identity: PLAIN, keepTool: () => false }, (child) =>
        askUntilUsable(child, request, (reply) => optionIn(reply, options)),
      ),
    ),
  );
  const count = (option: string): number =>
    votes.filter((vote) => vote === option).length;
  const [winner = ''] = options.toSorted((a, b) => count(b) - count(a));
  const tally = Object.fromEntries(options.map((one) => [one, count(one)]));
  return succeeded(winner, { winner, votes: tally });
}

/** Forgives case, quotes and emphasis, but never reads "do not approve" as "approve". */
function optionIn(reply: string, options: readonly string[]): string {
  const bare = (text: string): string =>
    text.replace(/^[\s"'`*]+|[\s"'`*.!。]+$/g, '').toLowerCase();
  const option =
    options.find((one) => one === reply.trim()) ??
    options.find((one) => bare(one) === bare(reply));
  if (option !== undefined) return option;
  throw new Error(`It is not one of: ${options.join(', ')}`);
}

function askForJson(
  child: Session,
  prompt: string,
  schema: JsonObject,
): Promise<unknown> {
  const shape = z.fromJSONSchema(schema);
  const request = `${prompt}\n\nReply with only JSON that fits this schema: ${JSON.stringify(schema)}`;
  return askUntilUsable(child, request, (reply) => {
    const fenced = /```(?:json)?(.*)```/is.exec(reply)?.[1];
    const json = [reply, fenced ?? '']
      .map(parseJson)
      .find((one) => one !== undefined);
    if (json === undefined) throw new Error('It is not JSON');
    const { error } = shape.safeParse(json);
    if (error) throw new Error(z.prettifyError(error));
    return json;
  });
}

/** What `read` throws goes back to the model. */
async function askUntilUsable<T>(
  child: Session,
  request: string,
  read: (reply: string) => T,
): Promise<T> {
  let prompt = request;
  for (let asks = 1; ; asks++) {
    const reply = await ask(child, prompt);
    try {
      return read(reply);
    } catch (error) {
      const fault = messageOf(error);
      if (asks === MAX_ASKS)
        throw new Error(`no usable reply in ${asks} tries. ${fault}`);
      prompt = `That reply cannot be used. ${fault}\nReply again, in the form that was asked for.`;
    }
  }
}

function answered(text: string): Attempt {
  return succeeded(text, parseJson(text));
}

async function ask(child: Session, prompt: string): Promise<string> {
  const { stopReason, text, error } = await child.run(prompt);
  if (stopReason === 'end_turn') return text;
  throw new Error(
    stopReason === 'max_turns'
      ? `stopped at the limit of ${child.setup.maxReplies} model replies`
      : error,
  );
}

function inChild<T>(
  { run, turn, path }: Frame,
  options: Omit<SpawnOptions, 'name'>,
  work: (child: Session) => Promise<T>,
): Promise<T> {
  return withChild(run.session, { ...options, name: path }, turn.signal, work);
}
