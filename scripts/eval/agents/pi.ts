import { join, resolve } from 'node:path';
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
  type: string;
  message: Content & { errorMessage?: string };
  toolResults: (Content & { isError: boolean })[];
}

/** pi has no sandbox, so it runs where only the scratch folder is writable. */
export async function pi(terms: Terms): Promise<Agent> {
  const peer = findPeers().find(({ name }) => name.startsWith('pi '));
  if (!peer) throw new Error('Set MINICODE_BENCH_PEERS to where pi is.');
  const { argv } = peer.launch(terms.endpoint.baseUrl);
  await writeFiles(join(terms.home, '.pi/agent'), configOf(terms));
  const peers = resolve(process.env.MINICODE_BENCH_PEERS ?? '');
  return {
    name: peer.name,
    env: { PATH: '/usr/bin:/bin', HOME: terms.home },
    command: (prompt) =>
      confined([...argv, '--mode', 'json', prompt], terms.scratch, peers),
    read,
  };
}

function configOf({
  endpoint,
  maxOutputTokens,
}: Terms): Record<string, string> {
  const { baseUrl, model: id, apiKey = 'none' } = endpoint;
  const models = [{ id, maxTokens: maxOutputTokens }];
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

function read(transcript: string): Run {
  const turns = (Bun.JSONL.parse(transcript) as Turn[]).filter(
    ({ type }) => type === 'turn_end',
  );
  const last = turns.at(-1);
  if (!last) throw new Error('pi gave no result.');
  const results = turns.flatMap((turn) => turn.toolResults);
  return {
    answer: textOf(last.message),
    calls: results.length,
    malformed: results.filter((one) => one.isError && REFUSED.test(textOf(one)))
      .length,
    error: last.message.errorMessage,
  };
}

function textOf({ content }: Content): string {
  return content.map((part) => part.text ?? '').join('');
}
