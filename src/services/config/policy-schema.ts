import * as z from 'zod';
import { MODES } from '../permission/modes.ts';
import { url } from './fields.ts';
import { rules } from './schema.ts';

export const policySchema = z.strictObject({
  $schema: z.string().optional(),
  endpoints: z.array(url).optional(),
  modes: z.array(z.enum(MODES)).min(1).optional(),
  deny: rules(),
});

export type Limits = z.infer<typeof policySchema>;
