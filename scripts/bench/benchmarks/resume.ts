import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Message } from '../../../src/protocol/message.ts';
import { SessionStore } from '../../../src/services/store/sessions.ts';
import type { Agent } from '../agent.ts';
import { atMost, type Benchmark } from '../benchmark.ts';
import { runAgent } from '../run.ts';

const MESSAGES = 10_000;
const IN_CONTEXT = 100;
const OUTPUT = 'A line of a file that the model has read.\n'.repeat(40);

export const resume: Benchmark = {
  name: 'resume',
  title: 'A whole run that resumes 10,000 messages, ms',
  rounds: 5,
  target: atMost(200),
  measure: measureResume,
};

async function measureResume(agent: Agent): Promise<number> {
  // The session is in minicode's own format.
  if (agent.name !== 'minicode') return Number.NaN;
  const home = join(agent.home, 'resume');
  rmSync(home, { recursive: true, force: true });
  storeSession(home);
  const { ms, requests } = await runAgent({
    ...agent,
    home,
    launch(modelUrl) {
      const { argv, env } = agent.launch(modelUrl);
      return { argv: [...argv, '-c'], env: { ...env, MINICODE_HOME: home } };
    },
  });
  if (requests[0]?.lastResult !== OUTPUT) throw new Error('Nothing resumed.');
  return ms;
}

function storeSession(home: string): void {
  const project = join(home, 'project');
  mkdirSync(project, { recursive: true });
  const store = new SessionStore(home, project, (value) => value);
  const log = store.create();
  for (let n = 0; log.messages.length < MESSAGES; n++) {
    for (const message of turn(`call_${n}`)) {
      log.append({ type: 'message', message });
    }
  }
  const start = MESSAGES - IN_CONTEXT;
  log.append({
    type: 'compaction',
    at: MESSAGES,
    start,
    snipBefore: start,
    digest: {
      requests: [],
      summary: 'Read.',
      story: '',
      files: [],
      pinned: [],
    },
  });
  store.close(log);
}

function turn(id: string): Message[] {
  const name = 'Read';
  const reply = {
    role: 'assistant',
    stop: 'end',
    origin: { api: 'chat', host: 'localhost', model: 'scripted' },
  } as const;
  return [
    { role: 'user', parts: [{ type: 'text', text: 'Read the next file.' }] },
    { ...reply, parts: [{ type: 'call', id, name, input: { file_path: id } }] },
    {
      role: 'tool',
      callId: id,
      name,
      parts: [{ type: 'text', text: OUTPUT }],
      isError: false,
    },
    { ...reply, parts: [{ type: 'text', text: 'I have read it.' }] },
  ];
}
