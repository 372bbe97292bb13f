import { existsSync } from 'node:fs';
import { isInside, realPath } from '../../platform/paths.ts';
import { specifierFor } from './path-rule.ts';
import type { PermissionContext } from './permissions.ts';
import { controlAt, holdsKeys, isInProject, secretAt } from './places.ts';
import type { Family } from './rulebook.ts';
import { allow, ask, deny, strictest, type Verdict } from './verdict.ts';

export function judgeRead(given: string, context: PermissionContext): Verdict {
  const { mode, places, book, toolAllowed } = context;
  const path = realPath(given);
  const objection = objectToRead([given, path], context);
  if (objection) return objection;
  const open =
    isInProject(path, places) ||
    places.readable.some((dir) => isInside(dir, path));
  if (open || mode === 'full') return allow({ readOnly: true });
  if (toolAllowed || book.forPath('allow', 'Read', path))
    return allow({ readOnly: true, source: 'rule' });
  if (mode === 'plan') return deny('plan mode reads only inside the project');
  return ask('it reads outside the project', ruleFor('Read', path, context));
}

/** What stands against reading a file that goes by these `names`, the real one last. */
export function objectToRead(
  names: string[],
  context: PermissionContext,
): Verdict | undefined {
  const { mode, places, book } = context;
  const path = names.at(-1) ?? '';
  if (holdsKeys(path, places)) return deny("that file holds minicode's keys");
  const objection = objectionTo('Read', names, context);
  if (objection || mode === 'full') return objection;
  const secret = names.findLast((name) => secretAt(name, places));
  const guarded = secret && secretAt(secret, places);
  if (!guarded || book.names('Read', secret, guarded)) return undefined;
  return ask(`${secret} may hold secrets`, ruleFor('Read', secret, context));
}

export function judgeWrite(given: string, context: PermissionContext): Verdict {
  const path = realPath(given);
  const names = [given, path];
  const verdict =
    objectionTo('Edit', names, context) ?? judgeEdit(given, path, context);
  // An edit's errors and its diff show what the file holds.
  const reading = existsSync(path) && objectToRead(names, context);
  return reading ? strictest([verdict, reading]) : verdict;
}

function judgeEdit(
  given: string,
  path: string,
  context: PermissionContext,
): Verdict {
  const { mode, places, book, toolAllowed, granted } = context;
  if (mode === 'full') return allow();
  if (mode === 'plan') return deny('plan mode changes nothing');
  const rule = ruleFor('Edit', path, context);
  const control = controlAt(path, places) ?? controlAt(given, places);
  if (control) {
    return book.names('Edit', path, control)
      ? allow({ source: 'rule' })
      : ask(`it changes ${control}, which configures git or minicode`, rule);
  }
  if (toolAllowed || book.forPath('allow', 'Edit', path))
    return allow({ source: 'rule' });
  if (!isInProject(path, places))
    return ask('it writes outside the project', rule);
  if (mode === 'auto') return allow();
  if (granted.allEdits || granted.files.has(path))
    return allow({ source: 'user' });
  return { ...ask('it changes a file', rule), edit: path };
}

export function objectionTo(
  family: Family,
  paths: readonly string[],
  { book }: PermissionContext,
): Verdict | undefined {
  return book.objection((list) =>
    paths.map((path) => book.forPath(list, family, path)).find(Boolean),
  );
}

function ruleFor(
  family: Family,
  path: string,
  { places }: PermissionContext,
): string {
  return `${family}(${specifierFor(path, places.cwd)})`;
}
