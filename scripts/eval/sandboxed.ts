import { homedir } from 'node:os';
import { join } from 'node:path';
import { createSandbox } from '../../src/platform/sandbox/index.ts';
import { ROOT } from '../root.ts';

const TIME_LIMIT_MS = 20_000;

/** A check runs code that a model wrote, so it gets minicode's own sandbox. */
export async function outputOf(command: string, cwd: string): Promise<string> {
  const env = { PATH: process.env.PATH, HOME: homedir() };
  const dataDir = join(cwd, '../home');
  const sandbox = createSandbox({
    commandEnv: env,
    home: env.HOME,
    installDir: ROOT,
    dataDir,
    secretPaths: [],
  });
  try {
    const start = await sandbox.enter({ cwd, outputDir: join(dataDir, 'out') });
    const chunks: Uint8Array[] = [];
    const argv = [
      '/bin/sh',
      '-c',
      `exec 2>/dev/null; (${command}) | tail -c 4096`,
    ];
    const child = start({ argv, cwd, env }, (chunk) => chunks.push(chunk));
    const timer = setTimeout(() => child.kill(), TIME_LIMIT_MS);
    await child.exited;
    clearTimeout(timer);
    return Buffer.concat(chunks).toString();
  } finally {
    await sandbox.close();
  }
}
