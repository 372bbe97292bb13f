export interface Verdict {
  decision: 'allow' | 'ask' | 'deny';
  /** Why it is not simply allowed; follows the call's name in a sentence. */
  reason: string;
  /** Allow rules that would permit it; empty if none can. */
  rules: string[];
  /** For an allowed command: it must run in the sandbox. */
  sandboxed?: boolean;
  /** For an allowed command: it changes nothing. */
  readOnly?: boolean;
  /** The files that a command's redirections write. */
  writes?: string[];
  /** Only an ordinary edit of this project file is being asked about. */
  edit?: string;
}

export function allow(more?: Partial<Verdict>): Verdict {
  return { decision: 'allow', reason: '', rules: [], ...more };
}

export function ask(reason: string, ...rules: string[]): Verdict {
  return { decision: 'ask', reason, rules };
}

export function deny(reason: string): Verdict {
  return { decision: 'deny', reason, rules: [] };
}

/** Deny beats ask beats allow. */
export function strictest(verdicts: readonly Verdict[]): Verdict {
  const denied = verdicts.find(({ decision }) => decision === 'deny');
  if (denied) return denied;
  const asks = verdicts.filter(({ decision }) => decision === 'ask');
  const [first] = asks;
  if (!first) {
    return allow({
      writes: verdicts.flatMap(({ writes }) => writes ?? []),
      sandboxed: verdicts.some(({ sandboxed }) => sandboxed),
      readOnly: verdicts.every(({ readOnly }) => readOnly),
    });
  }
  if (asks.length === 1) return first;
  const curable = asks.every(({ rules }) => rules.length > 0);
  return ask(
    first.reason,
    ...new Set(curable ? asks.flatMap(({ rules }) => rules) : []),
  );
}
