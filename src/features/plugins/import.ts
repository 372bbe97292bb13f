import { isBuiltin } from 'node:module';
import { basename, dirname, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../../platform/errors.ts';
import { isInside } from '../../platform/paths.ts';
import { readTextFile } from '../../platform/text.ts';
import { disableTranspilerCache } from './no-cache.ts';
import { provideModule, wholeZod } from './provide.ts';

const LOAD_SECONDS = 5;
const ZOD_NAMES = ['zod', 'zod/v4'];
const FROM_HOST = ['minicode', 'bun', ...ZOD_NAMES];

export function prepareImports(): void {
  // Under Bun itself, the cache is the user's own affair.
  if (Bun.isStandaloneExecutable) disableTranspilerCache();
  // Unbundled, it must load now: later, it would be given itself as "zod".
  else require('./whole-zod.ts');
  for (const name of ZOD_NAMES) provideModule(name, wholeZod);
}

/** Runs a plugin's index file, given by its real path, for its default export. */
export async function importPlugin(path: string): Promise<unknown> {
  checkFilesOf(dirname(path));
  const late = Promise.withResolvers<never>();
  const timer = setTimeout(
    () => late.reject(new Error(`it did not load in ${LOAD_SECONDS} s`)),
    LOAD_SECONDS * 1000,
  );
  try {
    const loading = import(pathToFileURL(path).href);
    return (await Promise.race([loading, late.promise])).default;
  } finally {
    clearTimeout(timer);
  }
}

function checkFilesOf(folder: string): void {
  const filter = new RegExp(
    `^${RegExp.escape(folder + sep)}.*\\.(m?[jt]s)$`,
    'i',
  );
  Bun.plugin({
    name: folder,
    setup(build) {
      build.onLoad({ filter }, async ({ path }) => ({
        contents: await readChecked(path, folder),
        loader: 'ts',
      }));
    },
  });
}

async function readChecked(path: string, folder: string): Promise<string> {
  const source = await readTextFile(path);
  const transpiler = new Bun.Transpiler({
    loader: 'ts',
    target: 'bun',
    trimUnusedImports: true,
  });
  try {
    // Compiled first, which drops the imports of mere types.
    const code = transpiler.transformSync(source);
    for (const { path: name } of transpiler.scanImports(code))
      checkImport(name, path, folder);
    return source;
  } catch (error) {
    const first = error instanceof AggregateError ? error.errors[0] : error;
    const line = first.position ? `:${first.position.line}` : '';
    throw new Error(
      `${basename(path)}${line}: ${first.message ?? messageOf(first)}`,
    );
  }
}

/** Anything else would come from the project, whose trust does not cover it. */
function checkImport(name: string, from: string, folder: string): void {
  if (FROM_HOST.includes(name) || name.startsWith('bun:') || isBuiltin(name))
    return;
  if (
    /^\.\.?(\/|$)/.test(name) &&
    isInside(folder, resolve(dirname(from), name))
  )
    return;
  throw new Error(
    `cannot import "${name}". A plugin imports minicode, zod, built-ins and files in its own folder; bundle anything else`,
  );
}
