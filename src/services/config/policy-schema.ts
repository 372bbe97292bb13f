import * as z from 'zod';
import { HOST_HELP, isHostPattern } from '../../platform/sandbox/openings.ts';
import { MODES } from '../permission/modes.ts';
import { count, flag, url } from './fields.ts';
import { rules } from './schema.ts';

export const policySchema = z.strictObject({
  $schema: z.string().optional(),
  endpoints: z.array(url).optional(),
  modes: z.array(z.enum(MODES)).min(1).optional(),
  deny: rules(),
  requireSandbox: flag,
  requireVault: flag,
  /** Each is a server's name, an address, or a command line. */
  mcpServers: z.array(z.string().trim().min(1)).optional(),
  hosts: z.array(z.string().trim().refine(isHostPattern, HOST_HELP)).optional(),
  keepDays: count,
});

export type Limits = z.infer<typeof policySchema>;
