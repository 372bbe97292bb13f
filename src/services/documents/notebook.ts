import { z } from 'zod';
import { type Section, UnsupportedDocument } from './formats.ts';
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

/** Version 3 keeps cells in worksheets, and an output's data beside its other keys. */
const version3Schema = z.object({
  worksheets: z.array(
    z.object({
      cells: z.array(
        z.object({
          cell_type: z.string(),
          source: lines.optional(),
          input: lines.optional(),
          level: z.number().int().min(1).max(6).optional(),
          outputs: z.array(outputSchema.loose()).optional(),
        }),
      ),
    }),
  ),
});
const VERSION_3_TYPES = {
  png: 'image/png',
  jpeg: 'image/jpeg',
  svg: 'image/svg+xml',
  html: 'text/html',
  latex: 'text/latex',
};

/** For editing, which only version 4 allows. */
export function parseNotebook(text: string): Notebook {
  const json = JSON.parse(text);
  if (json?.worksheets)
    throw new UnsupportedDocument(
      'is a version 3 notebook, which can be read but not edited. Convert it first: jupyter nbconvert --to notebook --inplace FILE',
    );
  return checked(notebookSchema, json, 4);
}

function checked<T>(schema: z.ZodType<T>, json: unknown, version: number): T {
  const { data, error } = schema.safeParse(json);
  if (data) return data;
  const where = error?.issues[0]?.path.join('.') || 'the top level';
  throw new Error(`${where} is not as nbformat ${version} has it.`);
}

function cellsOf(text: string): Cell[] {
  const json = JSON.parse(text);
  if (!json?.worksheets) return checked(notebookSchema, json, 4).cells;
  return checked(version3Schema, json, 3)
    .worksheets.flatMap(({ cells }) => cells)
    .map(({ cell_type, source = '', input, level = 1, outputs }) => ({
      cell_type: cell_type === 'heading' ? 'markdown' : cell_type,
      source:
        cell_type === 'heading'
          ? `${'#'.repeat(level)} ${source}`
          : (input ?? source),
      outputs: outputs?.map(({ text, ...output }) => {
        const others = Object.entries(VERSION_3_TYPES)
          .filter(([key]) => key in output)
          .map(([, type]) => [type, '']);
        const plain = text === undefined ? [] : [['text/plain', text]];
        return { ...output, data: Object.fromEntries([...plain, ...others]) };
      }),
    }));
}

/** Cells have ids of their own only since nbformat 4.5. */
export function cellId(cell: Cell, index: number): string {
  return cell.id ?? `cell-${index}`;
}

export function notebookCells(text: string): Section[] {
  return cellsOf(text).map((cell, index) => ({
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
