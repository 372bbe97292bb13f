import * as z from 'zod';

// A refinement adds nothing to the JSON schema that every request carries.
const count = (): z.ZodOptional<z.ZodNumber> =>
  z
    .number()
    .refine(
      (n) => Number.isInteger(n) && n >= 0,
      'must be a whole number, 0 or more',
    )
    .optional();
const filled = (): z.ZodString =>
  z.string().refine((text) => text !== '', 'must not be empty');
// Without this, small models make up absolute paths.
const filePath = (): z.ZodString => filled().describe('Relative path');

export const readInput = z.lazy(() =>
  z.object({
    file_path: filePath(),
    offset: count(),
    limit: count(),
    pages: z.string().optional(),
  }),
);

export const notebookEditInput = z.lazy(() =>
  z.object({
    notebook_path: filled(),
    cell_id: z.string().optional(),
    new_source: z.string().optional(),
    cell_type: z.enum(['code', 'markdown', 'raw']).optional(),
    edit_mode: z.enum(['replace', 'insert', 'delete']).optional(),
  }),
);

export const writeInput = z.lazy(() =>
  z.object({ file_path: filePath(), content: z.string() }),
);

export const editInput = z.lazy(() =>
  z.object({
    file_path: filePath(),
    old_string: z.string(),
    new_string: z.string(),
    replace_all: z.boolean().optional(),
  }),
);

export const multiEditInput = z.lazy(() =>
  z.object({
    file_path: filePath(),
    edits: z.array(editInput.unwrap().omit({ file_path: true })).min(1),
  }),
);

export const patchInput = z.lazy(() =>
  z.object({ patch: filled(), file_path: filePath().optional() }),
);

export const globInput = z.lazy(() =>
  z.object({ pattern: filled(), path: z.string().optional() }),
);

export const grepInput = z.lazy(() =>
  globInput.unwrap().extend({
    glob: z.string().optional(),
    type: z.string().optional(),
    output_mode: z.enum(['content', 'files_with_matches', 'count']).optional(),
    '-i': z.boolean().optional(),
    '-A': count(),
    '-B': count(),
    '-C': count(),
    multiline: z.boolean().optional(),
    head_limit: count(),
    offset: count(),
  }),
);

export type ReadInput = z.infer<typeof readInput>;
export type NotebookEditInput = z.infer<typeof notebookEditInput>;
export type EditArguments = Omit<z.infer<typeof editInput>, 'file_path'>;
export type PatchInput = z.infer<typeof patchInput>;
export type GrepInput = z.infer<typeof grepInput>;
