import type { Opening } from '../../protocol/access.ts';
import { objectionTo, objectToRead } from './judge-path.ts';
import type { PermissionContext } from './permissions.ts';
import { controlAt, exposes } from './places.ts';
import { matchesHost } from './rule.ts';
import type { Rulebook } from './rulebook.ts';
import { ask, deny, type Verdict } from './verdict.ts';

/** Only a person opens the sandbox further, and never to what a deny rule or a guard protects. */
export function judgeOpening(
  { type, value }: Opening,
  via: string | undefined,
  context: PermissionContext,
): Verdict {
  const { mode, places } = context;
  if (mode === 'plan') return deny('plan mode opens nothing');
  if (type === 'port')
    return ask(`it connects to port ${value} of this computer`);
  if (type === 'host') {
    return ask(
      via
        ? `it connects to ${via}, which is at the private address ${value}`
        : `it connects to ${value}`,
    );
  }
  if (exposes(value, places))
    return deny(`${value} holds the home folder or minicode's own`);
  const unreadable = objectToRead([value], context);
  if (unreadable) return deny(unreadable.reason);
  if (type === 'read') return ask(`it reads ${value}, which the sandbox hides`);
  const control = controlAt(value, places);
  if (control)
    return deny(`it changes ${control}, which configures git or minicode`);
  const objection = objectionTo('Edit', [value], context);
  return objection?.decision === 'deny'
    ? objection
    : ask(`it writes in ${value}`);
}

/** A rule that denies WebFetch a host keeps commands from it too. */
export function deniesHost(book: Rulebook, host: string): boolean {
  return book
    .about('deny', 'WebFetch')
    .some((rule) => rule.specifier && matchesHost(rule, `http://${host}`));
}
