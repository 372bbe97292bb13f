/** The kinds of setting that variables can give: all that a run with no file builds. */
import * as z from 'zod';

const trimmed = z.string().trim();

export const secret = trimmed.optional();
export const name = trimmed.min(1).optional();
export const count = z.number().int().positive().optional();
export const url = trimmed.refine(
  (text) => /^https?:\/\//i.test(text) && URL.canParse(text),
  'expected an address that starts with http:// or https://',
);

export const flag = z.boolean().optional();
