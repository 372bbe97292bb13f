import type * as z from 'zod';
import { isObject } from '../../protocol/json.ts';
import { plainWords } from '../config/plain-words.ts';
import { type Path, type Problem, Source } from './document.ts';
import { type KnownTool, References, type Report } from './references.ts';
import { type Workflow, workflowSchema } from './schema.ts';

export type { KnownTool, Problem };

export interface Checked {
  /** Present only if there are no problems. */
  workflow?: Workflow;
  problems: Problem[];
}

export const MAX_SIZE = 256 * 1024;
export const TOO_LARGE = 'a workflow file is at most 256 KiB';

type Mapping = Record<string, unknown>;

/** Checks all of a workflow. One without a name is named after `file`. Without `tools`, any tool's name passes. */
export function checkWorkflow(
  text: string,
  file: string,
  tools?: readonly KnownTool[],
): Checked {
  if (text.length > MAX_SIZE) {
    return { problems: [{ line: 1, column: 1, path: '', message: TOO_LARGE }] };
  }
  const source = new Source(text);
  const { problems } = source;
  if (problems.length > 0) return { problems };
  const workflow = read(source.data, file, source.report.bind(source), tools);
  problems.sort((a, b) => a.line - b.line || a.column - b.column);
  return problems.length > 0 ? { problems } : { workflow, problems };
}

export function nameOfFile(file: string): string {
  return (file.split(/[\\/]/).at(-1) ?? '').replace(/\.ya?ml$/i, '');
}

function read(
  data: unknown,
  file: string,
  report: Report,
  tools?: readonly KnownTool[],
): Workflow | undefined {
  if (!isObject(data)) {
    report([], 'expected a workflow: a mapping with "name" and "steps"');
    return undefined;
  }
  const folded = { name: nameOfFile(file), ...foldWorkflow(data, report) };
  const parsed = workflowSchema.safeParse(folded, {
    reportInput: true,
    error: plainWords,
  });
  const issues = parsed.error?.issues ?? [];
  for (const issue of issues) reportIssue(issue, report);
  const workflow = parsed.data ?? soundPart(folded, issues);
  checkDefaults(workflow, report);
  new References(workflow, report, tools).check();
  return parsed.data;
}

/** What is left without the values that have a problem, so that it can be checked for others. */
function soundPart(data: Mapping, issues: z.core.$ZodIssue[]): Workflow {
  const faulty = new Set(
    issues.flatMap((issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => String([...issue.path, key]))
        : String(issue.path),
    ),
  );
  // A faulty step keeps its place, since problems are reported by position.
  const prune = (value: unknown, path: Path): unknown => {
    if (Array.isArray(value))
      return value.map((one, at) =>
        faulty.has(String([...path, at])) ? {} : prune(one, [...path, at]),
      );
    if (!isObject(value)) return value;
    const entries = Object.entries(value)
      .filter(([key]) => !faulty.has(String([...path, key])))
      .map(([key, one]) => [key, prune(one, [...path, key])]);
    return Object.fromEntries(entries);
  };
  return {
    inputs: {},
    outputs: {},
    steps: [],
    ...(prune(data, []) as object),
  } as unknown as Workflow;
}

function reportIssue(issue: z.core.$ZodIssue, report: Report): void {
  const { path, input } = issue;
  const key = String(path.at(-1));
  if (issue.code === 'unrecognized_keys') {
    for (const name of issue.keys) {
      report([...path, name], `unknown key "${name}"`);
    }
  } else if (
    issue.code === 'invalid_union' &&
    isObject(input) &&
    key === 'type'
  ) {
    const types = issue.message
      .replace(/^.*?Expected |'/g, '')
      .replaceAll(' | ', ', ');
    report(
      path,
      input.type
        ? `unknown step type "${typeof input.type === 'string' ? input.type : JSON.stringify(input.type)}". Expected one of ${types}`
        : `"type" is missing. Expected one of ${types}`,
    );
  } else if (issue.code === 'invalid_key') {
    report(path, `"${key}": ${issue.issues[0]?.message}`);
  } else if (input === undefined && key !== 'max') {
    report(path, `"${key}" is missing`);
  } else {
    report(path, `${key}: ${issue.message.replace(/^Invalid input: /, '')}`);
  }
}

function checkDefaults({ inputs }: Workflow, report: Report): void {
  for (const [name, { type, default: value }] of Object.entries(inputs)) {
    const actual = Array.isArray(value) ? 'array' : typeof value;
    if (!type || value === undefined || actual === type) continue;
    report(['inputs', name, 'default'], `the default is not of type ${type}`);
  }
}

/** The format's own keys may be in any case. The author's names are kept. */
function foldWorkflow(data: Mapping, report: Report): Mapping {
  const workflow = fold(data, [], report);
  if (!isObject(workflow.inputs)) return workflow;
  const inputs = Object.entries(workflow.inputs).map(([name, input]) => [
    name,
    isObject(input) ? fold(input, ['inputs', name], report) : (input ?? {}),
  ]);
  return { ...workflow, inputs: Object.fromEntries(inputs) };
}

function fold(mapping: Mapping, path: Path, report: Report): Mapping {
  const folded = new Map<string, unknown>();
  for (const [written, value] of Object.entries(mapping)) {
    const key = written.toLowerCase();
    if (folded.has(key)) report([...path, key], `"${key}" is given twice`);
    folded.set(key, foldValue(value, [...path, key], report));
  }
  return Object.fromEntries(folded);
}

function foldValue(value: unknown, path: Path, report: Report): unknown {
  const key = String(path.at(-1));
  if (key === 'description') return value ?? undefined;
  if (key === 'type' && typeof value === 'string') return value.toLowerCase();
  if (!/^(steps|then|else)$/.test(key) || !Array.isArray(value)) return value;
  return value.map((step, index) =>
    isObject(step) ? fold(step, [...path, index], report) : step,
  );
}
