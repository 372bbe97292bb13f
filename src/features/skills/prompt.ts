import { head } from '../../platform/clip.ts';
import type { Skill } from './skill.ts';

const NAMES_BUDGET = 260;
const MAX_LINES_BUDGET = 12_000;
const LINE_OVERHEAD = '- : …\n'.length;
/** A description cut shorter than this says nothing. */
const MIN_DESCRIPTION = 12;

export function namesLine(names: string[]): string {
  if (names.length === 0) return '';
  return `Skills (load one that fits): ${fit(names, NAMES_BUDGET).join(' ')}`;
}

/** A line for each skill. The more there are, the shorter each gets. */
export function describedLines(skills: Skill[], contextWindow: number): string {
  const budget = Math.min(MAX_LINES_BUDGET, contextWindow / 4);
  const forNames = skills.reduce(
    (sum, { name }) => sum + name.length + LINE_OVERHEAD,
    0,
  );
  const share = Math.floor((budget - forNames) / skills.length);
  const lines = skills.map(({ name, description }) => {
    if (share < MIN_DESCRIPTION) return `- ${name}`;
    const cut = description.length > share ? '…' : '';
    return `- ${name}: ${head(description, share)}${cut}`;
  });
  return fit(lines, budget).join('\n');
}

function fit(items: string[], budget: number): string[] {
  let used = 0;
  const kept = items.filter((item) => {
    used += item.length + 1;
    return used <= budget;
  });
  const left = items.length - kept.length;
  return left > 0 ? [...kept, `(${left} more: call Skill with no name)`] : kept;
}
