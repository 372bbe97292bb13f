import type { Session } from '../../agent/session.ts';
import { matchesHost } from '../../services/permission/rule.ts';
import type { Verdict } from '../../services/permission/verdict.ts';

/** What a deny or ask rule that names the host of `url` says, in any mode. */
export function ruleAgainst(
  { permissions: { book } }: Session,
  url: string,
): Verdict | undefined {
  return book.objection((list) =>
    book
      .about(list, 'WebFetch')
      .find((rule) => rule.specifier && matchesHost(rule, url)),
  );
}
