import { z } from 'zod';

// A refinement adds nothing to the JSON schema that every request carries.
const count = z
  .number()
  .refine(
    (n) => Number.isInteger(n) && n >= 0,
    'must be a whole number, 0 or more',
  )
  .optional();
const filled = z.string().refine((text) => text !== '', 'must not be empty');
// Without this, small models make up absolute paths.
const filePath = filled.describe('Relative path');

const replacement = z.object({
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.boolean().optional(),
});

export const readInput = z.object({
  file_path: filePath,
  offset: count,
  limit: count,
  pages: z.string().optional(),
});

export const notebookEditInput = z.lazy(() =>
  z.object({
    notebook_path: filled,
    cell_id: z.string().optional(),
    new_source: z.string().optional(),
    cell_type: z.enum(['code', 'markdown', 'raw']).optional(),
    edit_mode: z.enum(['replace', 'insert', 'delete']).optional(),
  }),
);

export const writeInput = z.object({
  file_path: filePath,
  content: z.string(),
});

export const editInput = z.object({
  file_path: filePath,
  ...replacement.shape,
});

export const multiEditInput = z.lazy(() =>
  z.object({
    file_path: filePath,
    edits: z.array(replacement).min(1),
  }),
);

export const globInput = z.object({
  pattern: filled,
  path: z.string().optional(),
});

export const grepInput = z.object({
  ...globInput.shape,
  glob: z.string().optional(),
  type: z.string().optional(),
  output_mode: z.enum(['content', 'files_with_matches', 'count']).optional(),
  '-i': z.boolean().optional(),
  '-A': count,
  '-B': count,
  '-C': count,
  multiline: z.boolean().optional(),
  head_limit: count,
  offset: count,
});

export type ReadInput = z.infer<typeof readInput>;
export type NotebookEditInput = z.infer<typeof notebookEditInput>;
export type Replacement = z.infer<typeof replacement>;
export type GrepInput = z.infer<typeof grepInput>;
