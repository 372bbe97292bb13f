import { z } from 'zod';
import type { Section } from './formats.ts';
import { fenced } from './markdown.ts';

const lines = z.union([
  z.string(),
  z.array(z.string()).transform((parts) => parts.join('')),
]);

const outputSchema = z.object({
  text: lines.optional(),
  data: z.record(z.string(), z.unknown()).optional(),
  ename: z.string().optional(),
  evalue: z.string().optional(),
  traceback: z.array(z.string()).optional(),
});

const cellSchema = z.object({
  id: z.string().optional(),
  cell_type: z.string(),
  source: lines,
  outputs: z.array(outputSchema).optional(),
});

const notebookSchema = z.object({
  cells: z.array(cellSchema),
  nbformat_minor: z.number().optional(),
});

export type Cell = z.infer<typeof cellSchema>;
export type Notebook = z.infer<typeof notebookSchema>;

export function parseNotebook(text: string): Notebook {
  const { data, error } = notebookSchema.safeParse(JSON.parse(text));
  if (data) return data;
  const where = error.issues[0]?.path.join('.') || 'the top level';
  throw new Error(`${where} is not as nbformat 4 has it.`);
}

/** Cells have ids of their own only since nbformat 4.5. */
export function cellId(cell: Cell, index: number): string {
  return cell.id ?? `cell-${index}`;
}

export function notebookCells(text: string): Section[] {
  return parseNotebook(text).cells.map((cell, index) => ({
    title: `Cell ${cellId(cell, index)} (${cell.cell_type})`,
    markdown: [
      cell.cell_type === 'markdown' ? cell.source : fenced(cell.source),
      ...(cell.outputs ?? []).map((output) =>
        fenced(Bun.stripANSI(outputText(output)), 'output'),
      ),
    ].join('\n'),
  }));
}

function outputText(output: z.infer<typeof outputSchema>): string {
  const { text, data = {}, ename, evalue, traceback = [] } = output;
  if (text !== undefined) return text;
  if (ename) return [`${ename}: ${evalue}`, ...traceback].join('\n');
  const plain = lines.safeParse(data['text/markdown'] ?? data['text/plain']);
  const others = Object.keys(data)
    .filter((type) => !plain.success || !type.startsWith('text/'))
    .map((type) => `[${type} not shown]`);
  return [plain.data ?? [], others].flat().join('\n');
}
