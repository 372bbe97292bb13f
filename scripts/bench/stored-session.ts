import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Message } from '../../src/protocol/message.ts';
import { SessionStore } from '../../src/services/store/sessions.ts';
import type { Agent } from './agent.ts';

const IN_CONTEXT = 100;
export const OUTPUT = 'A line of a file that the model has read.\n'.repeat(40);
export const LAST_REPLY = 'I have read it.';

/** minicode, in a home of its own, set to continue a session of that length. */
export function continuing(agent: Agent, messages: number): Agent {
  const home = join(agent.home, 'resume');
  rmSync(home, { recursive: true, force: true });
  storeSession(home, join(home, 'project'), messages);
  return {
    ...agent,
    home,
    launch(modelUrl) {
      const { argv, interactive, env } = agent.launch(modelUrl);
      return {
        argv: [...argv, '-c'],
        interactive: [...interactive, '-c'],
        env: { ...env, MINICODE_HOME: home },
      };
    },
  };
}

export function storeSession(
  dataDir: string,
  project: string,
  messages: number,
): void {
  mkdirSync(project, { recursive: true });
  const store = new SessionStore(dataDir, project, (value) => value);
  const log = store.create();
  for (let n = 0; log.messages.length < messages; n++) {
    for (const message of turn(`call_${n}`)) {
      log.append({ type: 'message', message });
    }
  }
  const start = Math.max(messages - IN_CONTEXT, 0);
  log.append({
    type: 'compaction',
    at: log.messages.length,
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
    { ...reply, parts: [{ type: 'text', text: LAST_REPLY }] },
  ];
}
