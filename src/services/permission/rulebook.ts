import { compilePathRule, type PathMatcher, singlesOut } from './path-rule.ts';
import type { Places } from './places.ts';
import {
  isAbout,
  parseRule,
  type Rule,
  type RuleList,
  type Rules,
} from './rule.ts';
import { ask, deny, from, type Verdict } from './verdict.ts';

export type RuleTexts = Partial<Record<RuleList, readonly string[]>>;
export type Family = 'Read' | 'Edit';

/** The rules in force for one project. */
export class Rulebook {
  readonly rules: Rules = { allow: [], sandboxed: [], ask: [], deny: [] };
  private readonly matchers = new Map<Rule, PathMatcher>();

  constructor(
    texts: RuleTexts,
    private readonly places: Places,
  ) {
    for (const list of ['allow', 'sandboxed', 'ask', 'deny'] as const)
      this.add(list, texts[list] ?? []);
  }

  add(list: RuleList, texts: readonly string[]): void {
    this.rules[list].push(...texts.map(parseRule));
  }

  about(list: RuleList, toolName: string): Rule[] {
    return this.rules[list].filter((rule) => isAbout(rule, toolName));
  }

  /** What the deny and ask rules say, given a way to find a matching one. */
  objection(find: (list: RuleList) => Rule | undefined): Verdict | undefined {
    const denying = find('deny');
    if (denying)
      return from('rule', deny(`the rule ${denying.text} denies it`));
    const asking = find('ask');
    return asking && from('rule', ask(`the rule ${asking.text} asks about it`));
  }

  forPath(list: RuleList, family: Family, path: string): Rule | undefined {
    return this.about(list, family).find((rule) =>
      this.matcher(rule, list)(path),
    );
  }

  /** Whether an allow rule is meant for `path` within the `guarded` place. */
  names(family: Family, path: string, guarded: string): boolean {
    return this.about('allow', family).some((rule) => {
      const matches = this.matcher(rule, 'allow');
      return matches(path) && singlesOut(matches, guarded);
    });
  }

  private matcher(rule: Rule, list: RuleList): PathMatcher {
    if (!rule.specifier) return () => true;
    const known = this.matchers.get(rule);
    if (known) return known;
    const made = compilePathRule(rule.specifier, this.places, list !== 'allow');
    this.matchers.set(rule, made);
    return made;
  }
}
