import { join } from 'node:path';
import type { HttpOptions } from '../../../src/platform/http.ts';
import { callsOf, noUsage, textOf } from '../../../src/protocol/message.ts';
import { parseTranscript } from '../../real-model/transcript.ts';
import type { Agent, Run, Terms } from './agent.ts';

const REFUSED = /^(There is no tool "|Invalid arguments for )/;
const INHERITED = /^(PATH|SYSTEMROOT|(HTTPS?|ALL|NO)_PROXY)$/i;

/** Of the user's configuration, it gets only the way to the model. */
export async function minicode(
  executable: string,
  terms: Terms,
  { env: userEnv, ...certificates }: HttpOptions,
): Promise<Agent> {
  const { home, project, maxReplies, maxOutputTokens } = terms;
  const { apiKey, bearer, ...server } = terms.endpoint;
  const config = {
    ...certificates,
    provider: 'eval',
    providers: { eval: { temperature: 0, ...server, maxOutputTokens } },
  };
  await Bun.write(join(home, 'config.json'), JSON.stringify(config));
  const env = {
    ...Object.fromEntries(
      Object.entries(userEnv).filter(([name]) => INHERITED.test(name)),
    ),
    HOME: home,
    MINICODE_HOME: home,
    MINICODE_API_KEY: apiKey,
  };
  const options = ['--output-format=stream-json', `--max-turns=${maxReplies}`];
  return {
    name: 'minicode',
    async run(prompt): Promise<Run> {
      const argv = [executable, '-p', ...options, prompt];
      const child = Bun.spawn(argv, { cwd: project, env, stderr: 'ignore' });
      return readTranscript(await child.stdout.text());
    },
  };
}

function readTranscript(transcript: string): Run {
  const { messages, report } = parseTranscript(transcript);
  const replies = messages.filter((message) => message.role === 'assistant');
  const calls = replies.flatMap(callsOf);
  const refused = messages.filter(
    (one) => one.role === 'tool' && one.isError && REFUSED.test(textOf(one)),
  );
  return {
    transcript,
    answer: report.result,
    replies: replies.map(({ usage = noUsage() }) => ({
      input: usage.input,
      cached: usage.cacheRead,
      output: usage.output,
    })),
    calls: calls.length,
    malformed: calls.filter((call) => call.fault).length + refused.length,
    error: report.error ?? undefined,
  };
}
