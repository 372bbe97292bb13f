/**
 * What settled a verdict. `mode` includes the guards that no mode lifts, and
 * `user` is a person's answer, command or earlier approval in this turn.
 */
export type VerdictSource = 'mode' | 'rule' | 'hook' | 'user';

export interface Verdict {
  decision: 'allow' | 'ask' | 'deny';
  source: VerdictSource;
  /** Why it is not simply allowed; follows the call's name in a sentence. */
  reason: string;
  /** Allow rules that would permit it; empty if none can. */
  rules: string[];
  /** For a command: it runs in the sandbox, if it is allowed or once it is approved. */
  sandboxed?: boolean;
  /** For an allowed command: it changes nothing. */
  readOnly?: boolean;
  /** The files that a command's redirections write. */
  writes?: string[];
  /** Only an ordinary edit of this project file is being asked about. */
  edit?: string;
}

export function allow(more?: Partial<Verdict>): Verdict {
  return { decision: 'allow', source: 'mode', reason: '', rules: [], ...more };
}

export function ask(reason: string, ...rules: string[]): Verdict {
  return { decision: 'ask', source: 'mode', reason, rules };
}

export function deny(reason: string): Verdict {
  return { decision: 'deny', source: 'mode', reason, rules: [] };
}

export function from(source: VerdictSource, verdict: Verdict): Verdict {
  return { ...verdict, source };
}

/** Deny beats ask beats allow. */
export function strictest(verdicts: readonly Verdict[]): Verdict {
  const denied = verdicts.find(({ decision }) => decision === 'deny');
  if (denied) return denied;
  const asks = verdicts.filter(({ decision }) => decision === 'ask');
  const [first] = asks;
  const effects = {
    writes: verdicts.flatMap(({ writes }) => writes ?? []),
    sandboxed: verdicts.some(({ sandboxed }) => sandboxed),
  };
  if (!first) {
    return allow({
      ...effects,
      source:
        verdicts.find(({ source }) => source !== 'mode')?.source ?? 'mode',
      readOnly: verdicts.every(({ readOnly }) => readOnly),
    });
  }
  if (asks.length === 1) return { ...first, ...effects };
  const isAllowable = asks.every(({ rules }) => rules.length > 0);
  const rules = new Set(isAllowable ? asks.flatMap((one) => one.rules) : []);
  return { ...from(first.source, ask(first.reason, ...rules)), ...effects };
}
