import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Extension } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import { messageOf, UsageError } from '../../platform/errors.ts';
import { findFile, repositoryRoot } from '../../platform/find-file.ts';
import type { Host } from '../../platform/host.ts';
import { ancestors, isInside, realPath } from '../../platform/paths.ts';
import { readUserText } from '../../platform/user-text.ts';
import { findUserInstructions } from '../../services/storage/layout.ts';

const MAX_FILE_BYTES = 256 * 1024;
const SWITCHED_OFF = /^(0|false|no|off)$/i;

/** `choice` is a file to use in place of the usual ones, or a word for none. */
export function createInstructionsExtension(
  host: Host,
  choice: string | undefined,
): Extension {
  return {
    name: 'instructions (AGENTS.md)',
    async promptSection(session) {
      if (choice && SWITCHED_OFF.test(choice)) return undefined;
      const paths = choice
        ? [resolve(session.cwd, choice)]
        : [...personalFiles(host), ...projectFiles(session)];
      const sections = await Promise.all([...new Set(paths)].map(readSection));
      return sections.filter(Boolean).join('\n\n');
    },
    beforeCompaction: () => `[Today is ${localDate(new Date())}]`,
    onPrompt(_prompt, { log }) {
      const today = localDate(new Date());
      if (log.state('date') === today) return undefined;
      log.setState('date', today);
      return `[Today is ${today}]`;
    },
  };
}

function personalFiles({ dataDir }: Host): string[] {
  const path = findUserInstructions(dataDir);
  return path ? [path] : [];
}

/** From the repository's root down: the nearest file comes last, and wins. */
function projectFiles(session: Session): string[] {
  const root = repositoryRoot(session.cwd) ?? session.cwd;
  const found = ancestors(session.cwd)
    .filter((folder) => isInside(root, folder))
    .reverse()
    .flatMap((folder) => [
      findFile(folder, 'AGENTS.md') ?? findFile(folder, 'CLAUDE.md'),
      findFile(folder, '.minicode', 'AGENT.md'),
    ])
    .filter((path) => path !== undefined);

  return found.filter((path) => {
    // A cloned link could otherwise send any file of the user's to the model.
    const target = realPath(path);
    if (!isInside(root, target)) {
      session.notify(
        'warning',
        `Skipped ${path}: it links out of the project.`,
      );
      return false;
    }
    return statSync(target, { throwIfNoEntry: false })?.isFile();
  });
}

async function readSection(path: string): Promise<string> {
  try {
    if (statSync(path).size > MAX_FILE_BYTES) {
      throw new Error(`it is over the limit of ${MAX_FILE_BYTES / 1024} KiB`);
    }
    const text = (await readUserText(path)).replace(/\r\n?/g, '\n').trim();
    return text && `Instructions from ${path}:\n${text}`;
  } catch (error) {
    throw new UsageError(
      `Cannot use the instructions in ${path}: ${messageOf(error)}. Mend it, or set MINICODE_AGENT_INSTRUCTIONS=off.`,
    );
  }
}

function localDate(now: Date): string {
  const local = now.getTime() - now.getTimezoneOffset() * 60_000;
  return new Date(local).toISOString().slice(0, 10);
}
