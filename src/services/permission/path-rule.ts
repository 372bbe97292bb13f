import { join, parse, relative, resolve } from 'node:path';
import { isInside, realPath, withSlashes } from '../../platform/paths.ts';
import type { Places } from './places.ts';

export type PathMatcher = (path: string) => boolean;

const GLOB_CHARACTER = /[*?[{\\]/;

/**
 * Compiles a path rule in the style of .gitignore. A `wide` matcher is for deny
 * and ask rules: it takes any letter case, and each reading of the pattern.
 */
export function compilePathRule(
  specifier: string,
  places: Places,
  wide: boolean,
): PathMatcher {
  const fold = (text: string): string =>
    wide || process.platform !== 'linux' ? text.toLowerCase() : text;
  const matchers = readings(specifier, places, wide).flatMap(
    ([base, pattern]) => {
      const segments = pattern.split('/').filter(Boolean);
      const firstGlob = segments.findIndex((segment) =>
        GLOB_CHARACTER.test(segment),
      );
      const rest = segments
        .splice(firstGlob < 0 ? segments.length : firstGlob)
        .join('/');
      const folder = resolve(base, ...segments);
      // A link in the project must not carry an allow rule out of it.
      const mayFollow = wide || !isInside(places.root, folder);
      return [...new Set([folder, mayFollow ? realPath(folder) : folder])].map(
        (one) => below(fold(one), fold(rest)),
      );
    },
  );
  return (path) => matchers.some((matches) => matches(fold(path)));
}

/** The folders that a pattern may start from, each with the rest of it. */
function readings(
  specifier: string,
  { cwd, root, outerRoots = [], home }: Places,
  wide: boolean,
): [base: string, pattern: string][] {
  const pattern = withSlashes(specifier);
  const top = parse(cwd).root;
  const drive = /^(?:\/\/([a-z]):?|([a-z]):)\/(.*)/i.exec(pattern);
  if (drive && process.platform === 'win32') {
    return [[`${drive[1] ?? drive[2]}:\\`, drive[3] ?? '']];
  }
  if (pattern.startsWith('//')) return [[top, pattern]];
  if (/^~(\/|$)/.test(pattern)) return home ? [[home, pattern.slice(1)]] : [];
  if (pattern.startsWith('/'))
    return (wide ? [root, ...outerRoots, top] : [root]).map((base) => [
      base,
      pattern,
    ]);
  if (!/\/./.test(pattern)) return [[wide ? top : cwd, `**/${pattern}`]];
  return (wide ? [cwd, root, ...outerRoots] : [cwd]).map((base) => [
    base,
    pattern,
  ]);
}

/** A pattern that matches a folder covers all that is in it. */
function below(folder: string, pattern: string): PathMatcher {
  if (!pattern || pattern === '**') return (path) => isInside(folder, path);
  // To a glob, a leading `!` would mean every other name.
  const plain = pattern.replace(/^!/, '\\!');
  const globs = [plain, `${plain}/**`].map((one) => new Bun.Glob(one));
  return (path) =>
    isInside(folder, path) &&
    globs.some((glob) => glob.match(withSlashes(relative(folder, path))));
}

/** The specifier that matches this path alone. */
export function specifierFor(path: string, cwd: string): string {
  const text = isInside(cwd, path)
    ? `./${withSlashes(relative(cwd, path))}`
    : `//${withSlashes(path).replace(/^\//, '')}`;
  return text.replaceAll('\\', '\\\\').replace(/[*?[{]/g, '[$&]');
}

/** A rule names a guarded path if it would not match an ordinary one there. */
export function singlesOut(matches: PathMatcher, guarded: string): boolean {
  return !matches(join(guarded, '..', 'ordinary'));
}
