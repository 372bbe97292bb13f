import { basename, resolve } from 'node:path';
import { isFile } from '../../platform/find-file.ts';
import { realPath } from '../../platform/paths.ts';
import type { HookEntry } from './hooks-schema.ts';
import type { Config } from './index.ts';

const INTERPRETER =
  /^((ba|z|da)?sh|source|node|npx|bunx?|deno|tsx|python[\d.]*|uv|run|ruby|perl|php|pwsh|env|exec)$/;

/** The scripts that hooks start. Whoever can change one can run code outside the sandbox. */
export function hookScripts(
  { layers, project, folders }: Config,
  cwd: string,
): string[] {
  return layers.flatMap(({ settings, root = project.root }) =>
    Object.values(settings.hooks ?? {})
      .flat()
      .flatMap(({ hooks }) => hooks)
      .flatMap(programsOf)
      .map((word) =>
        resolve(
          cwd,
          word
            .replace(/\$\{?(CLAUDE|MINICODE)_PROJECT_DIR\}?/, () => root)
            .replace(/^(~|\$\{?HOME\}?)(?=\/)/, (home) => folders.home ?? home),
        ),
      )
      .filter(isFile)
      .map(realPath),
  );
}

/** Of each simple command, the first word that is no interpreter, option or assignment. */
function programsOf({ command = '', args }: HookEntry): string[] {
  const commands = args
    ? [[command, ...args]]
    : command
        .split(/[;&|\n]+/)
        .map((part) => part.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [])
        .map((words) => words.map((word) => word.replace(/["']/g, '')));
  return commands.flatMap(
    (words) =>
      words.find(
        (word) =>
          !INTERPRETER.test(basename(word)) && !/^(-|\.$|\w+=)/.test(word),
      ) ?? [],
  );
}
