/** Finds the paths in a command and its output that the sandbox kept from it. */

import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { perSession } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import { canWrite } from '../../platform/find-file.ts';
import type { Host } from '../../platform/host.ts';
import {
  ancestors,
  isInside,
  realPath,
  resolvePath,
} from '../../platform/paths.ts';
import type { SessionSandbox } from '../../platform/sandbox/session-sandbox.ts';
import type { Opening } from '../../protocol/access.ts';
import { exposes } from '../../services/permission/places.ts';
import type { Job } from './job.ts';
import { LAST_RESORT } from './sandbox-notes.ts';

const START = String.raw`(?:~|\$\{?HOME\}?|\.\.|\.git|\.claude|\.minicode)`;
const QUOTED = new RegExp(`['"‘“«„「]\\s?(${START}?/[^'"’”“»」\\n]+)`, 'g');
const BARE = new RegExp(
  `(?<![\\w/.~}-])(?:file://)?(${START}?/(?!/)[^\\s'"\`:：,;|&()<>[\\]‘’“”«»「」]+|~(?!\\S))`,
  'g',
);
const REFUSAL =
  /permission denied|operation not permitted|read-only file system|\b(?:EACCES|EPERM|EROFS)\b/i;
const READ_ONLY = /read-only file system|EROFS/i;
/** In any language, programs put a colon between a path and what is wrong with it. */
const COMPLAINT =
  /no such file|not found|ENOENT|(\/\S+|['"’”“»」])\s?(: |：)\D/i;
/** Most programs keep settings in these, and some of those start other programs. */
const TOO_WIDE = /\/(\.config|\.local(\/share|\/state)?|Library)$/;
const TAIL_CHARS = 16_384;
const MAX_PATHS = 60;
const MAX_NOTES = 2;

interface Evidence {
  sandbox: SessionSandbox;
  host: Host;
  session: Session;
  job: Job;
  output: string;
  failed: boolean;
  /** Resolves to what the model is told of the answer. */
  offer(opening: Opening): Promise<string>;
}

interface Mention {
  path: string;
  /** The line of output that names it, or nothing if only the command does. */
  line?: string;
}

const localRefusals = perSession((): { words?: Promise<string> } => ({}));

export async function explainPaths(evidence: Evidence): Promise<string[]> {
  const { job, output, failed, session } = evidence;
  const lines = output.slice(-TAIL_CHARS).split('\n');
  const local =
    failed || COMPLAINT.test(output.slice(-TAIL_CHARS))
      ? await refusalInLocale(evidence)
      : '';
  const isRefusal = (line: string): boolean =>
    REFUSAL.test(line) || (local !== '' && line.includes(local));
  const relevant = lines.filter(
    (line) => failed || isRefusal(line) || COMPLAINT.test(line),
  );
  const mentions: Mention[] = [
    ...relevant
      .toReversed()
      .sort((a, b) => Number(isRefusal(b)) - Number(isRefusal(a)))
      .flatMap((line) => pathsIn(line, session).map((path) => ({ path, line })))
      .slice(0, MAX_PATHS),
    ...pathsIn(job.command, session)
      .slice(0, MAX_PATHS)
      .map((path) => ({ path })),
  ];
  const { mechanism } = await evidence.sandbox.backend();
  const notes: string[] = [];
  const explained: string[] = [];
  for (const mention of mentions) {
    const { path, line } = mention;
    if (
      notes.length >= MAX_NOTES ||
      explained.some((one) => isInside(one, path) || isInside(path, one))
    )
      continue;
    // Without mounts, a refused read is worded like a refused write.
    const isWrite =
      line !== undefined &&
      (READ_ONLY.test(line) ||
        (mechanism === 'mounts' && local !== '' && line.includes(local)));
    const note = await explain(
      mention,
      { isRefused: line !== undefined && isRefusal(line), isWrite },
      evidence,
    );
    if (note) notes.push(note);
    if (note) explained.push(path);
  }
  if (notes.length === 0 && failed && lines.some(isRefusal)) {
    return [
      `The sandbox may have stopped this: commands write only in the project and temp folders, and only git writes in .git. ${LAST_RESORT}`,
    ];
  }
  return notes;
}

async function explain(
  { path, line }: Mention,
  { isRefused, isWrite }: { isRefused: boolean; isWrite: boolean },
  { sandbox, session, failed, offer }: Evidence,
): Promise<string | undefined> {
  const { status, within } = sandbox.statusOf(path);
  const { places } = session.permissions;
  const exists = existsSync(path);
  const isAround = (folder: string): boolean =>
    exposes(folder, places) ||
    isInside(folder, places.cwd) ||
    /^\/(tmp|var\/tmp|run)$/.test(folder);
  const nearest = ancestors(path).find(existsSync) ?? path;
  if (status === 'writable') return undefined;
  if (status === 'secret')
    return exists
      ? `The sandbox hides ${path}, since it may hold credentials. ${LAST_RESORT}`
      : undefined;
  if (status === 'guarded')
    return isRefused
      ? `The sandbox guards ${path}, which could run code later. Only git itself writes to the repository. ${LAST_RESORT}`
      : undefined;
  const refuseWrite = async (folder: string): Promise<string> =>
    `The sandbox allows no writing to ${path}. ${
      exposes(folder, places) || TOO_WIDE.test(folder)
        ? `Write in the project or $TMPDIR. ${LAST_RESORT}`
        : await offer({ type: 'write', value: folder })
    }`;
  if (status === 'read-only') {
    // A toolchain's cache is opened whole, or each of its folders would be asked about.
    const isCache = within && !isInside(within, places.cwd);
    return isRefused && canWrite(nearest)
      ? refuseWrite(isCache ? within : nearest)
      : undefined;
  }
  if (status === 'hidden' && (isWrite || (isRefused && !exists)))
    return refuseWrite(nearest);
  if (!exists) {
    const folder = dirname(path);
    const isParentHidden =
      line !== undefined &&
      folder === nearest &&
      !isAround(folder) &&
      status === 'hidden';
    return isParentHidden
      ? `The sandbox hides ${folder}. To work there, the user can run /add-dir or give --add-dir.`
      : undefined;
  }
  if (isAround(path)) {
    const isNamed = line === undefined && status === 'hidden';
    return isNamed
      ? `The sandbox shows only the project and toolchains in ${path}.`
      : undefined;
  }
  // A private temp folder may well have a file of the same name.
  if (status === 'private' && !(line && (failed || COMPLAINT.test(line))))
    return undefined;
  const isNeeded = failed || line !== undefined;
  return `The sandbox hides ${path}. ${isNeeded ? await offer({ type: 'read', value: path }) : ''}`.trim();
}

function pathsIn(text: string, { cwd, permissions }: Session): string[] {
  const { home } = permissions.places;
  const found = [...text.matchAll(QUOTED), ...text.matchAll(BARE)];
  return found.flatMap(([, given = '']) => {
    const path = given
      .trim()
      .replace(/^\$\{?HOME\}?/, '~')
      .replace(/(?<=\w)\.$/, '');
    const isUsable =
      path.length < 1024 &&
      !path.includes('\0') &&
      (home || !path.startsWith('~'));
    return isUsable ? realPath(resolvePath(path, cwd, home)) : [];
  });
}

/** How a refused write is worded in the user's language, learnt by causing one. */
function refusalInLocale({
  host,
  session,
}: Evidence): Promise<string> | string {
  const { LANGUAGE, LC_ALL, LC_MESSAGES, LANG } = host.commandEnv;
  if (/^(en|C|POSIX|$)/.test(LANGUAGE || LC_ALL || LC_MESSAGES || LANG || ''))
    return '';
  const known = localRefusals(session.root);
  known.words ??= (async () => {
    const start = await host.sandbox.enter(session.permissions.sandboxScope);
    const chunks: Uint8Array[] = [];
    const launch = {
      argv: ['/bin/mkdir', '/probe'],
      cwd: '/',
      env: host.commandEnv,
    };
    await start(launch, (chunk) => chunks.push(chunk)).exited;
    return Buffer.concat(chunks).toString().split(/[:：]/).at(-1)?.trim() ?? '';
  })().catch(() => '');
  return known.words;
}
