import { readFileSync } from 'node:fs';
import { bakeConfig as bake } from '../../src/services/bundle/bake-config.ts';

/** Contents by their path in the green folder. */
export type Files = Record<string, string | Uint8Array>;

/** The validated config and the certificates that it names, as `pack` bakes them. */
export async function bakeConfig(path: string): Promise<Files> {
  const { additions, notes } = await bake(path);
  for (const note of notes) console.error(`Warning: ${note}`);
  return Object.fromEntries(
    additions.map((one) => [
      one.path,
      'text' in one ? one.text : readFileSync(one.source),
    ]),
  );
}
