#!/usr/bin/env node
/** The command that npm installs: runs the source with the packaged Bun. */
import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { constants } from 'node:os';
import { fileURLToPath } from 'node:url';

const file = (path) => fileURLToPath(new URL(path, import.meta.url));

function findBun() {
  const windows = process.platform === 'win32';
  const os = windows ? 'windows' : process.platform;
  const name = `@oven/bun-${os}-${process.arch.replace('arm64', 'aarch64')}`;
  const musl =
    os === 'linux' && !process.report.getReport().header.glibcVersionRuntime;
  const wanted = musl ? `${name}-musl` : name;
  try {
    return createRequire(import.meta.url).resolve(
      `${wanted}/bin/bun${windows ? '.exe' : ''}`,
    );
  } catch {
    return fail(
      `${wanted} is not installed. Either this platform is not supported, or npm was told to omit optional packages.`,
    );
  }
}

function fail(message) {
  console.error(`minicode: ${message}`);
  process.exit(1);
}

// Reverse look-ups for the report's open sockets would reach the network.
process.report.excludeNetwork = true;

const { BUN_OPTIONS, BUN_BE_BUN, ...env } = process.env;
const child = spawn(
  findBun(),
  [
    '--no-env-file',
    '--no-install',
    `--config=${file('bunfig.toml')}`,
    file('../../src/main.ts'),
    // Bun swallows the first `--`, which must not be the user's.
    '--',
    ...process.argv.slice(2),
  ],
  {
    stdio: 'inherit',
    env: { ...env, DO_NOT_TRACK: '1', BUN_RUNTIME_TRANSPILER_CACHE_PATH: '0' },
  },
);
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => {
    // A terminal sends Ctrl-C to the child itself.
    const arrived = process.stdin.isTTY || process.stderr.isTTY;
    if (signal !== 'SIGINT' || !arrived) child.kill(signal);
  });
}
child.on('error', (error) => fail(error.message));
child.on('exit', (code, signal) =>
  process.exit(code ?? 128 + constants.signals[signal]),
);
