import * as z from 'zod';
import { SCOPES, TYPES } from './memory.ts';

export const memoryInput = z.lazy(() =>
  z.object({
    action: z.enum(['add', 'note', 'search', 'list']),
    text: z.string().optional(),
    scope: z.enum(SCOPES).optional(),
    type: z.enum(TYPES).optional(),
    importance: z.number().min(0).max(1).optional(),
  }),
);

export type MemoryInput = z.infer<typeof memoryInput>;
