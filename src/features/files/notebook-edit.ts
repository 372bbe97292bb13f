import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import {
  checkSize,
  explain,
  formatOf,
} from '../../services/documents/formats.ts';
import {
  type Cell,
  cellId,
  type Notebook,
  parseNotebook,
} from '../../services/documents/notebook.ts';
import type { PlannedWrite } from './change.ts';
import {
  applySplices,
  type Document,
  loadDocument,
  type Splice,
} from './document.ts';
import type { NotebookEditInput } from './inputs.ts';
import { endOf, JsonLayout, remove, replace } from './json-splice.ts';
import { mustExist } from './lookup.ts';
import type { Target } from './target.ts';

const CELL_DEPTH = 2;
const NO_OUTPUT = { execution_count: null, outputs: [] };
const FIRST_MINOR_WITH_IDS = 5;

interface Opened extends Notebook {
  text: string;
  layout: JsonLayout;
  /** Where the cells are in `text`. */
  list: Node;
}

type Planned = [splice: Splice, summary: string];

export async function planNotebookEdit(
  input: NotebookEditInput,
  target: Target,
): Promise<PlannedWrite> {
  if (formatOf(target.path) !== 'notebook') {
    throw new Error(`${target.name} is not an .ipynb file. Use Edit.`);
  }
  await mustExist(target);
  checkSize(target.path, 'notebook');
  const before = (await loadDocument(target)) as Document;
  const plan = { replace: replaceCell, insert: insertCell, delete: deleteCell }[
    input.edit_mode ?? 'replace'
  ];
  const [splice, summary] = plan(input, open(before.text, target));
  const after = await applySplices(before, [splice]);
  return { target, before, after, summary };
}

function open(text: string, target: Target): Opened {
  try {
    const notebook = parseNotebook(text);
    const list = findNodeAtLocation(parseTree(text) as Node, ['cells']) as Node;
    return { ...notebook, text, list, layout: new JsonLayout(text) };
  } catch (error) {
    throw explain(error, target.path, 'notebook');
  }
}

function replaceCell(input: NotebookEditInput, notebook: Opened): Planned {
  const index = find(input.cell_id, notebook);
  const node = notebook.list.children?.[index] as Node;
  const cell = notebook.cells[index] as Cell;
  const { cell_type = cell.cell_type } = input;
  const source = sourceOf(input);
  const changes: Record<string, unknown> = {};
  if (source !== cell.source) {
    const wasString = findNodeAtLocation(node, ['source'])?.type === 'string';
    changes.source = wasString ? source : splitLines(source);
  }
  if (cell_type !== cell.cell_type) changes.cell_type = cell_type;
  if (Object.keys(changes).length > 0) {
    // nbformat allows outputs only in code, and attachments only elsewhere.
    Object.assign(
      changes,
      cell_type === 'code'
        ? { ...NO_OUTPUT, attachments: undefined }
        : { execution_count: undefined, outputs: undefined },
    );
  }
  const text = Object.entries(changes).reduce(
    (sofar, [key, value]) =>
      notebook.layout.set(sofar, key, value, CELL_DEPTH + 1),
    notebook.text.slice(node.offset, endOf(node)),
  );
  const cleared = 'outputs' in changes && cell.outputs?.length;
  return [
    replace(node, text),
    `Replaced cell ${input.cell_id}${cleared ? ', and cleared its output' : ''}.`,
  ];
}

function insertCell(input: NotebookEditInput, notebook: Opened): Planned {
  const { layout, list, nbformat_minor = 0 } = notebook;
  const index = input.cell_id ? find(input.cell_id, notebook) + 1 : 0;
  const { cell_type = 'code' } = input;
  const isCode = cell_type === 'code';
  const id =
    nbformat_minor >= FIRST_MINOR_WITH_IDS
      ? newId(notebook, sourceOf(input))
      : undefined;
  const cell = {
    cell_type,
    execution_count: isCode ? null : undefined,
    id,
    metadata: {},
    outputs: isCode ? [] : undefined,
    source: splitLines(sourceOf(input)),
  };
  return [
    layout.insert(list, index, layout.print(cell, CELL_DEPTH), CELL_DEPTH),
    `Inserted cell ${id ?? `cell-${index}`}.${shiftNote(notebook)}`,
  ];
}

function deleteCell(input: NotebookEditInput, notebook: Opened): Planned {
  return [
    remove(notebook.list, find(input.cell_id, notebook)),
    `Deleted cell ${input.cell_id}.${shiftNote(notebook)}`,
  ];
}

/** Not random, so that what is saved is what the preview showed. */
function newId({ text }: Opened, source: string): string {
  return Bun.SHA256.hash(text + source, 'hex').slice(0, 8);
}

function shiftNote({ cells }: Opened): string {
  return cells.every((cell) => cell.id)
    ? ''
    : ' Ids here are positions, so those of later cells have shifted.';
}

function find(id: string | undefined, { cells }: Opened): number {
  if (!id) throw new Error('Give cell_id. Read the notebook for the ids.');
  const ids = cells.map(cellId);
  const index = ids.indexOf(id);
  if (index < 0)
    throw new Error(`No cell has the id ${id}. Read the notebook.`);
  if (index === ids.lastIndexOf(id)) return index;
  throw new Error(`Several cells have the id ${id}. Change one with Edit.`);
}

function sourceOf({ new_source }: NotebookEditInput): string {
  if (new_source === undefined) throw new Error('Give new_source.');
  return new_source;
}

function splitLines(source: string): string[] {
  return source.match(/[^\n]*\n|[^\n]+/g) ?? [];
}
