import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { findPeers } from '../../bench/peers.ts';
import { writeFiles } from '../../bench/run.ts';
import type { Agent, Run, Terms } from './agent.ts';
import { confined } from './confine.ts';

const REFUSED =
  /^(Validation failed for tool|Tool \S+ not found|Tool call "\S+" was not executed)/;

interface Content {
  content: { text?: string }[];
}

/** A reply with the results of its calls: the `turn_end` of pi's JSON mode. */
interface Turn {
  message: Content & {
    usage: { input: number; cacheRead: number; output: number };
    errorMessage?: string;
  };
  toolResults: (Content & { isError: boolean })[];
}

/** pi has no sandbox, so it runs where only the scratch folder is writable. */
export async function pi(terms: Terms): Promise<Agent> {
  const peer = findPeers().find(({ name }) => name.startsWith('pi '));
  if (!peer) throw new Error('Set MINICODE_BENCH_PEERS to where pi is.');
  const { argv } = peer.launch(terms.endpoint.baseUrl);
  await writeFiles(join(terms.home, '.pi/agent'), configOf(terms));
  return {
    name: peer.name,
    run: (prompt) => run([...argv, '--mode', 'json', prompt], terms),
  };
}

function configOf({
  endpoint,
  maxOutputTokens,
}: Terms): Record<string, string> {
  const { baseUrl, model: id, apiKey = 'none', temperature = 0 } = endpoint;
  const models = [
    { id, maxTokens: maxOutputTokens, samplingParams: { temperature } },
  ];
  const provider = { baseUrl, api: 'openai-completions', apiKey, models };
  return {
    'models.json': JSON.stringify({ providers: { eval: provider } }),
    'settings.json': JSON.stringify({
      defaultProvider: 'eval',
      defaultModel: id,
      // A busy CPU can read a prompt for minutes without sending a byte.
      httpIdleTimeoutMs: 0,
    }),
  };
}

/** pi has no limit on replies, so it is ended after the last one's calls. */
async function run(argv: string[], terms: Terms): Promise<Run> {
  await using child = Bun.spawn(confined(argv, terms.scratch), {
    cwd: terms.project,
    env: { PATH: '/usr/bin:/bin', HOME: terms.home },
  });
  const turns: Turn[] = [];
  let transcript = '';
  for await (const line of createInterface(Readable.from(child.stdout))) {
    transcript += `${line}\n`;
    const event = JSON.parse(line);
    if (event.type === 'turn_end') turns.push(event);
    if (turns.length === terms.maxReplies) break;
  }
  return { transcript, ...summarise(turns) };
}

function summarise(turns: readonly Turn[]): Omit<Run, 'transcript'> {
  const last = turns.at(-1);
  if (!last) throw new Error('pi gave no result.');
  const results = turns.flatMap((turn) => turn.toolResults);
  return {
    answer: textOf(last.message),
    replies: turns.map(({ message: { usage } }) => ({
      input: usage.input + usage.cacheRead,
      cached: usage.cacheRead,
      output: usage.output,
    })),
    calls: results.length,
    malformed: results.filter((one) => one.isError && REFUSED.test(textOf(one)))
      .length,
    error:
      last.toolResults.length > 0
        ? 'Stopped at the limit on replies.'
        : last.message.errorMessage,
  };
}

function textOf({ content }: Content): string {
  return content.map((part) => part.text ?? '').join('');
}
