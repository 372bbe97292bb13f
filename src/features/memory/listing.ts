import { printable } from '../../platform/clip.ts';
import type { Memory } from './memory.ts';

export function listMemories(memories: readonly Memory[]): string {
  const lines = memories.map(
    ({ id, scope, type, text }) =>
      `${id}  ${scope} ${type}  ${text.replaceAll('\n', '\n    ')}`,
  );
  return printable(lines.join('\n')) || 'No memories found.';
}

export function tellAdded(added: Memory & { duplicate: boolean }): string {
  const { duplicate, id, scope } = added;
  return `${duplicate ? 'Already remembered' : 'Remembered'} as ${scope} memory ${id}.`;
}
