import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { makeTempDir } from '../../src/platform/temp.ts';
import type { Agent } from './agent.ts';
import { isIsolated } from './loopback.ts';

const PI = '@earendil-works/pi-coding-agent';
const CODEX = '@openai/codex';

/** The peers that npm installed under MINICODE_BENCH_PEERS. */
export function findPeers(): Agent[] {
  const given = process.env.MINICODE_BENCH_PEERS;
  if (!given) return [];
  // They call their makers' servers unasked.
  if (!isIsolated()) {
    throw new Error(
      'Peers run only in a network namespace, and "unshare" cannot make one here. Unset MINICODE_BENCH_PEERS.',
    );
  }
  const root = resolve(given);
  const peers = [
    existsSync(join(root, 'node_modules', PI)) && pi(root),
    existsSync(join(root, 'node_modules', CODEX)) && codex(root),
  ].filter((peer) => peer !== false);
  if (peers.length > 0) return peers;
  throw new Error(`Neither ${PI} nor ${CODEX} is in ${root}/node_modules.`);
}

function pi(root: string): Agent {
  const node =
    Bun.which('node', { PATH: join(root, 'node/bin') }) ?? Bun.which('node');
  if (!node) throw new Error('pi needs Node 22.19 or newer.');
  return {
    name: `pi ${versionOf(root, PI)}`,
    home: makeTempDir('pi'),
    launch: (baseUrl) => ({
      argv: [node, join(root, 'node_modules/.bin/pi'), '-p'],
      interactive: [node, join(root, 'node_modules/.bin/pi')],
      files: {
        '.pi/agent/models.json': JSON.stringify({
          providers: {
            bench: {
              baseUrl,
              api: 'openai-completions',
              apiKey: 'none',
              models: [{ id: 'scripted' }],
            },
          },
        }),
        '.pi/agent/settings.json': JSON.stringify({
          defaultProvider: 'bench',
          defaultModel: 'scripted',
        }),
      },
    }),
    shellCall: (command) => ({ name: 'bash', input: { command } }),
  };
}

function codex(root: string): Agent {
  // The native executable: npm's launcher would add Node's start-up to it.
  const [executable] = new Bun.Glob(
    `node_modules/${CODEX}-linux-*/vendor/*/bin/codex`,
  ).scanSync({ cwd: root, absolute: true });
  if (!executable) throw new Error(`${CODEX} has no executable in ${root}.`);
  const home = makeTempDir('codex');
  return {
    name: `Codex CLI ${versionOf(root, CODEX)}`,
    home,
    launch: (baseUrl) => ({
      argv: [executable, 'exec', '--skip-git-repo-check'],
      interactive: [executable],
      files: { '.codex/config.toml': codexConfig(baseUrl, home) },
    }),
    shellCall: (cmd) => ({ name: 'exec_command', input: { cmd } }),
    // Its terminal UI leaves a server running.
    stop: () =>
      void Bun.spawnSync([executable, 'app-server', 'daemon', 'stop'], {
        env: { PATH: '/usr/bin:/bin', HOME: home },
      }),
  };
}

/** Analytics and plugins are off: offline, they stall its exit for seconds. */
function codexConfig(baseUrl: string, home: string): string {
  return `model = "scripted"
model_provider = "bench"
sandbox_mode = "danger-full-access"
analytics.enabled = false
features.plugins = false

[model_providers.bench]
name = "bench"
base_url = "${baseUrl}"
wire_api = "responses"

[projects."${join(home, 'project')}"]
trust_level = "trusted"
`;
}

function versionOf(root: string, name: string): string {
  const path = join(root, 'node_modules', name, 'package.json');
  return JSON.parse(readFileSync(path, 'utf8')).version;
}
