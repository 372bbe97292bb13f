import { commonEnds, lineEnd, lineStart } from './strings.ts';

export interface Replacement {
  old_string: string;
  new_string: string;
}

/** The arguments of one Edit that turns `before`, which is not empty, into `after`. */
export function replacementBetween(before: string, after: string): Replacement {
  const [head, tail] = commonEnds(before, after);
  let start = lineStart(before, head);
  let end = lineEnd(before, before.length - tail);
  const isUnique = (): boolean => {
    const old = before.slice(start, end);
    return old.trim() !== '' && before.indexOf(old) === before.lastIndexOf(old);
  };
  for (let reach = 1; !isUnique() && end - start < before.length; reach *= 2) {
    start = lineStart(before, Math.max(0, start - reach));
    end = lineEnd(before, Math.min(before.length, end + reach));
  }
  return {
    old_string: before.slice(start, end),
    new_string: after.slice(start, end + after.length - before.length),
  };
}
