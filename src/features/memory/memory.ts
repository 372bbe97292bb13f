export const TYPES = ['fact', 'preference', 'decision', 'procedure'] as const;
export const SCOPES = ['project', 'user'] as const;
export const DEFAULT_TYPE = 'fact';
export const DEFAULT_IMPORTANCE = 0.5;
export const MAX_CHARS = 4000;

export type MemoryScope = (typeof SCOPES)[number];

export interface NewMemory {
  scope: MemoryScope;
  type: string;
  /** From 0 to 1. */
  importance: number;
  text: string;
}

export interface Memory extends NewMemory {
  id: string;
  /** An ISO date and time. */
  created: string;
  file: string;
}

/** Duplicates have the same id, whatever their spacing. */
export function idOf({ scope, type, text }: NewMemory): string {
  const content = text.normalize().trim().replace(/\s+/g, ' ');
  return Bun.SHA256.hash(`${scope}\n${type}\n${content}`, 'hex').slice(0, 10);
}
