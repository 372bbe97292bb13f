import * as z from 'zod';
import { HOST_HELP, isHostPattern } from '../../platform/sandbox/openings.ts';
import { findSpelling } from '../../protocol/words.ts';
import { respell } from './schema-walk.ts';

const BACKENDS = ['auto', 'bubblewrap', 'landlock', 'off'] as const;

export interface SandboxSettings {
  backend?: (typeof BACKENDS)[number];
  allowHosts?: string[];
  /** On the host's loopback. */
  allowPorts?: number[];
  allowRead?: string[];
  allowWrite?: string[];
  /** More project folders, for the file tools and undo too. */
  addDirs?: string[];
}

/** A plain string is the backend. */
export type SandboxSetting = SandboxSettings | (typeof BACKENDS)[number];

export function sandboxSchema(): z.ZodType<SandboxSetting, SandboxSetting> {
  // The file reader cannot see through `preprocess`, so spellings are forgiven here.
  const lenient = <T>(schema: z.ZodType<T>): z.ZodType<T> =>
    z.preprocess((value) => respell(value, schema), schema);
  const paths = z.array(z.string().trim().min(1)).optional();
  const shape = {
    backend: lenient(z.enum(BACKENDS)).optional(),
    allowHosts: z
      .array(z.string().trim().refine(isHostPattern, HOST_HELP))
      .optional(),
    allowPorts: z
      .array(lenient(z.number().int().min(1).max(65_535)))
      .optional(),
    allowRead: paths,
    allowWrite: paths,
    addDirs: paths,
  };
  return z.preprocess((given) => {
    if (typeof given === 'string') return { backend: given };
    if (!given || typeof given !== 'object' || Array.isArray(given))
      return given;
    return Object.fromEntries(
      Object.entries(given).map(([key, value]) => [
        findSpelling(Object.keys(shape), key) ?? key,
        value ?? undefined,
      ]),
    );
  }, z.strictObject(shape));
}
