import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../scripts/root.ts';

const python = Bun.which('python3');
const packages = join(ROOT, '.cache/qdrant-client');
const pip = ['-m', 'pip', 'install', '-q', '--target', packages];

export const hasQdrant =
  python &&
  (existsSync(join(packages, 'qdrant_client')) ||
    Bun.spawnSync([python, ...pip, 'qdrant-client==1.21.0']).success);

/** An empty Qdrant in local mode, over HTTP. */
export async function startQdrant() {
  const child = Bun.spawn([python, join(import.meta.dir, 'qdrant_local.py')], {
    env: { ...process.env, PYTHONPATH: packages },
  });
  const { value } = await child.stdout.getReader().read();
  const port = Number(new TextDecoder().decode(value));
  if (!port) throw new Error('Qdrant in local mode did not start.');
  return { url: `http://127.0.0.1:${port}`, stop: () => child.kill() };
}
