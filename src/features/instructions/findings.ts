import { dirname, join } from 'node:path';
import type { Host } from '../../platform/host.ts';
import { isInside } from '../../platform/paths.ts';
import { findRipgrep } from '../../platform/ripgrep.ts';
import type { Finding } from '../../services/config/finding.ts';
import type { Permissions } from '../../services/permission/permissions.ts';
import { chosenSource, FOREIGN_FOLDER, SWITCHED_OFF } from './index.ts';
import { type Instruction, Loader } from './loader.ts';
import { rootOf, sourcesIn, startingSources } from './sources.ts';

const SEARCH_MS = 5000;

/** Every instruction file that a session here could meet, and what becomes of it. */
export async function instructionFindings(
  host: Host,
  permissions: Permissions,
  choice: string | undefined,
): Promise<Finding[]> {
  const { cwd } = permissions.places;
  const { used, fallback } = startingSources(host, cwd);
  const loader = new Loader(permissions);
  const chosen = choice && !SWITCHED_OFF.test(choice);
  const starting = await loader.load(
    choice ? (chosen ? [chosenSource(choice, cwd)] : []) : used,
  );
  const later = await loader.load(
    choice ? [] : subfolders(host, cwd).flatMap(sourcesIn),
  );
  const passedOver = [
    ...loader.skipped,
    ...(choice ? used : []).map(({ path }) => ({
      path,
      reason: 'MINICODE_AGENT_INSTRUCTIONS is set',
    })),
    ...fallback.map(({ path }) => ({
      path,
      reason: 'the project has other instructions; import it there with @',
    })),
  ].filter(({ path }) => !starting.some((one) => one.path === path));
  return [
    ...starting.map((one) => describe(one)),
    ...later.map((one) => describe(one, 'when work goes there')),
    ...passedOver.map(
      ({ path, reason }): Finding => ({
        kind: 'instructions',
        path,
        taken: false,
        detail: reason,
      }),
    ),
  ];
}

function describe(
  { path, scope, importedBy }: Instruction,
  usually?: string,
): Finding {
  const when = {
    always: usually,
    paths: 'patterns' in scope && `for ${scope.patterns.join(', ')}`,
    needed: 'the model reads it when it needs to',
    mentioned: 'it applies only when you name it with @',
  }[scope.when];
  const details = [importedBy && `imported by ${importedBy}`, when];
  return {
    kind: 'instructions',
    path,
    taken: scope.when !== 'mentioned',
    detail: details.filter(Boolean).join('; ') || undefined,
  };
}

/** Those that hold instructions. Only `doctor` searches for them. */
function subfolders({ installDir }: Host, cwd: string): string[] {
  const ripgrep = findRipgrep(installDir);
  if (!ripgrep) return [];
  const root = rootOf(cwd);
  const { stdout } = Bun.spawnSync(
    [ripgrep, '--no-config', '--files', '--hidden', '--null', '--glob=!.git'],
    { cwd: root, timeout: SEARCH_MS },
  );
  const folders = stdout
    .toString()
    .split('\0')
    .filter((name) => /\.md$/i.test(name) && !FOREIGN_FOLDER.test(name))
    .flatMap((name) => {
      const [, above] = /^(.*?)\.(claude|minicode)[\\/]/i.exec(name) ?? [];
      if (above !== undefined) return join(root, above, '.');
      return /(agents|claude)[\w.]*$/i.test(name)
        ? join(root, dirname(name))
        : [];
    });
  return [...new Set(folders)].filter((one) => !isInside(one, cwd)).sort();
}
