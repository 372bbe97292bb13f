import { head } from '../../platform/clip.ts';
import { toText } from '../../services/workflow/expression.ts';
import type { StepEvent } from './frame.ts';
import type { RunResult } from './run.ts';

const MARKS = { running: '▸', succeeded: '✓', failed: '✗', skipped: '-' };

/** One line of progress; none for a step that finished before a resume. */
export function describeStep({
  path,
  status,
  error,
}: StepEvent): string | undefined {
  if (status === 'restored') return undefined;
  const lastLine = error?.trimEnd().split('\n').at(-1);
  const detail = status === 'skipped' ? 'skipped' : lastLine;
  return `${MARKS[status]} ${path}${detail ? `: ${head(detail, 200)}` : ''}`;
}

export function describeRun({
  id,
  name,
  status,
  error,
  pause,
  outputs = {},
}: RunResult): string {
  const resume = `minicode workflow resume ${id}`;
  if (status === 'failed') return `${name} failed. ${error}`;
  if (status === 'interrupted')
    return `${name} was interrupted. To go on: ${resume}`;
  if (pause) {
    const answer = pause.options
      ? ` --answer ANSWER (one of: ${pause.options.join(', ')})`
      : '';
    return `${name} is paused: ${pause.message}\nTo go on: ${resume}${answer}`;
  }
  const lines = Object.entries(outputs).map(
    ([key, value]) => `${key}: ${toText(value)}`,
  );
  return [`${name} succeeded.`, ...lines].join('\n');
}
