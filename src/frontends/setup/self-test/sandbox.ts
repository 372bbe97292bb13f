import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../../platform/errors.ts';
import { freePort } from '../../../platform/free-port.ts';
import { helperArgv } from '../../../platform/sandbox/backends.ts';
import { createSandbox } from '../../../platform/sandbox/index.ts';
import type { Attempt } from '../../../platform/sandbox/probe.ts';
import { listen } from '../../../platform/sandbox/sockets.ts';
import { parseJson } from '../../../protocol/json.ts';
import { loadConfig } from '../../../services/config/index.ts';
import { withoutPrivate } from './privacy.ts';
import { type CheckOutcome, ensure, type Scratch, WAIT_MS } from './scratch.ts';

export async function probeSandbox(scratch: Scratch): Promise<CheckOutcome> {
  const cwd = scratch.folder('confined');
  const config = await loadConfig(scratch.settings, {
    env: { ...scratch.env, MINICODE_HOME: scratch.folder('unused') },
    cwd,
    readFiles: false,
    ephemeral: true,
  });
  const sandbox = createSandbox(config.sandboxOptions());
  const none = 'None, so commands ask first.';
  if (!sandbox.isPossible) return { status: 'warn', detail: none };
  const failure = await sandbox.examine(cwd).then(
    () => undefined,
    (error) => withoutPrivate(error.cause ?? messageOf(error), scratch.env),
  );
  if (failure) return { status: 'warn', detail: `${none}\n${failure}` };

  await using stack = new AsyncDisposableStack();
  stack.defer(() => sandbox.close());
  const serve = async (): Promise<number> => {
    const port = freePort();
    const stop = await listen(
      { host: '127.0.0.1', port },
      async (socket) => void socket.end('.'),
    );
    stack.defer(() => stop?.());
    return port;
  };
  const made = join(cwd, 'made');
  const outside = join(scratch.folder('outside'), 'made');
  const hook = join(scratch.folder('confined/.git/hooks'), 'pre-commit');
  const secret = join(scratch.folder('home'), 'diary.txt');
  writeFileSync(join(cwd, '.git/HEAD'), 'ref: refs/heads/main\n');
  writeFileSync(secret, 'private');
  const allowed = await serve();
  const attempts: Record<string, Attempt> = {
    project: { write: made },
    temp: { write: '$TMPDIR/made' },
    outside: { write: outside },
    hook: { write: hook },
    secret: { read: secret },
    allowed: { connect: allowed },
    closed: { connect: await serve() },
    server: { serve: 0 },
  };
  const scope = {
    cwd,
    outputDir: scratch.folder('output'),
    openings: [{ type: 'port' as const, value: String(allowed) }],
  };
  const argv = helperArgv('probe', attempts);
  const chunks: Uint8Array[] = [];
  const kind = await sandbox.kind(scope);
  const start = await sandbox.enter(scope);
  const probe = start({ argv, cwd, env: {} }, (chunk) => chunks.push(chunk));
  const limit = setTimeout(() => probe.killNow(), WAIT_MS);
  await probe.exited;
  clearTimeout(limit);
  await sandbox.leave(scope);

  const said = Buffer.concat(chunks).toString().trim();
  const worked = parseJson(said) as string[] | undefined;
  ensure(worked, `${kind} ran no program: ${said}`);
  // A private temp folder or the guard may let a write seem to work, so the disk decides.
  const faults = [
    !existsSync(made) && 'the project cannot be written',
    !worked.includes('temp') && 'the temp folder cannot be written',
    existsSync(outside) && 'a file outside the project was written',
    existsSync(hook) && 'a git hook was written',
    worked.includes('secret') && 'a file in the home folder was read',
    !worked.includes('allowed') && 'an allowed port is closed',
    worked.includes('closed') && 'a port that is not allowed was reached',
  ].filter(Boolean);
  ensure(faults.length === 0, `Under ${kind}, ${faults.join(', and ')}.`);
  const held = `${kind} kept a program from other folders, git hooks, the home folder and a closed port.`;
  return worked.includes('server')
    ? { status: 'ok', detail: held }
    : { status: 'warn', detail: `${held}\nCommands cannot start servers.` };
}
