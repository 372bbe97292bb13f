import { join } from 'node:path';
import { callsOf, textOf } from '../../../src/protocol/message.ts';
import { parseTranscript } from '../../real-model/transcript.ts';
import type { Agent, Run, Terms } from './agent.ts';

const REFUSED = /^(There is no tool "|Invalid arguments for )/;

/** Of the user's configuration, it gets only the server's settings. */
export async function minicode(
  executable: string,
  { endpoint, home, maxReplies, maxOutputTokens }: Terms,
): Promise<Agent> {
  const { apiKey, bearer, ...server } = endpoint;
  const config = {
    provider: 'eval',
    providers: { eval: { ...server, maxOutputTokens } },
  };
  await Bun.write(join(home, 'config.json'), JSON.stringify(config));
  const options = ['--output-format=stream-json', `--max-turns=${maxReplies}`];
  return {
    name: 'minicode',
    env: {
      PATH: process.env.PATH,
      SYSTEMROOT: process.env.SYSTEMROOT,
      HOME: home,
      MINICODE_HOME: home,
      MINICODE_API_KEY: apiKey,
    },
    command: (prompt) => [executable, '-p', ...options, prompt],
    read,
  };
}

function read(transcript: string): Run {
  const { messages, report } = parseTranscript(transcript);
  const calls = messages
    .filter((message) => message.role === 'assistant')
    .flatMap(callsOf);
  const refused = messages.filter(
    (one) => one.role === 'tool' && one.isError && REFUSED.test(textOf(one)),
  );
  return {
    answer: report.result,
    calls: calls.length,
    malformed: calls.filter((call) => call.fault).length + refused.length,
    error: report.error ?? undefined,
  };
}
