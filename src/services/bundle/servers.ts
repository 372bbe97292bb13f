/** Lays out language servers and formatters where `services/code/programs.ts` looks for them. */
import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { UsageError } from '../../platform/errors.ts';
import { isFolder, listFolder } from '../../platform/find-file.ts';
import { isProgram } from '../../platform/program.ts';
import { type Addition, TARGET } from './additions.ts';

/**
 * `given` is a program or its folder, for `host`; a folder with `node_modules`,
 * for every platform; or a folder with a subfolder of these for each target.
 */
export function servers(
  given: string,
  host: string,
  targets: string[],
): Addition[] {
  const source = resolve(given);
  if (!existsSync(source))
    throw new UsageError(`There is no file or folder ${given}.`);
  const names = listFolder(source);
  if (!names.some((name) => TARGET.test(name))) return server(source, host);
  const wanted = targets.filter((target) => names.includes(target));
  if (wanted.length === 0)
    throw new UsageError(
      `${given} has no subfolder for ${targets.join(', ')}.`,
    );
  return wanted.map((target) => ({
    path: `vendor/lsp/${target}/${basename(source)}`,
    source: join(source, target),
  }));
}

function server(source: string, host: string): Addition[] {
  const name = basename(source);
  if (!isFolder(source)) {
    if (!isProgram(source)) throw new UsageError(`${source} is not a program.`);
    return [{ path: `vendor/lsp/${host}/${name}/${name}`, source }];
  }
  const modules = join(source, 'node_modules');
  // The links in `.bin` would become copies, which cannot find their packages.
  if (isFolder(modules))
    return listFolder(modules)
      .filter((entry) => !entry.startsWith('.'))
      .map((entry) => ({
        path: `vendor/lsp/any/${name}/node_modules/${entry}`,
        source: join(modules, entry),
      }));
  if (existsSync(join(source, 'pyvenv.cfg')))
    throw new UsageError(
      `${source} is a virtual environment, which works only where it was made. Name one program in it, such as bin/ty.`,
    );
  const hasProgram = [source, join(source, 'bin')].some((folder) =>
    listFolder(folder).some((entry) => isProgram(join(folder, entry))),
  );
  if (!hasProgram)
    throw new UsageError(
      `${source} holds no program, bin/ with one, or node_modules.`,
    );
  return [{ path: `vendor/lsp/${host}/${name}`, source }];
}
