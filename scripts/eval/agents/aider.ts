import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Agent, Terms } from './agent.ts';
import { confined } from './confine.ts';

/** Aider has no sandbox, so it runs where only the scratch folder is writable. */
export function aider({ endpoint, scratch, home }: Terms): Agent {
  const peers = resolve(process.env.MINICODE_BENCH_PEERS ?? '');
  const program = join(peers, 'aider/bin/aider');
  const [info] = existsSync(program)
    ? new Bun.Glob('aider/lib/*/site-packages/aider_chat-*').scanSync({
        cwd: peers,
        onlyFiles: false,
      })
    : [];
  if (!info) {
    throw new Error(
      'Install aider-chat in a Python environment at $MINICODE_BENCH_PEERS/aider.',
    );
  }
  const options = [
    ...['--model', 'openai/local', '--yes-always', '--no-check-update'],
    ...['--analytics-disable', '--no-show-model-warnings', '--no-pretty'],
    // Commit messages would double its cost, and fix nothing.
    '--no-auto-commits',
  ];
  return {
    name: `Aider ${/-([\d.]+)\.dist-info$/.exec(info)?.[1]}`,
    env: {
      PATH: '/usr/bin:/bin',
      HOME: home,
      OPENAI_API_BASE: endpoint.baseUrl,
      OPENAI_API_KEY: endpoint.apiKey,
      LITELLM_LOCAL_MODEL_COST_MAP: 'True',
    },
    command: (prompt) =>
      confined([program, ...options, '--message', prompt], scratch, peers),
    // It calls no tools, and its output does not set the answer apart.
    read: (output) => ({ answer: output.slice(-2000), calls: 0, malformed: 0 }),
  };
}
