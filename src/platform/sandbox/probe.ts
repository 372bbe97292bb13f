/** Tries, from inside a sandbox, what it should allow and what it should refuse. */
import { readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { freePort } from '../free-port.ts';
import { startProcess } from '../process.ts';
import type { Plan } from './plan.ts';
import { dial, listen } from './sockets.ts';

export type Attempt =
  /** The path may start with `$TMPDIR`. */
  | { write: string }
  | { read: string }
  | { connect: number }
  /** Listens on the port, or on a free one for 0, and connects to that. */
  | { serve: number };

const CONNECT_MS = 2000;

/** Resolves to the names of the attempts that work. */
export async function probe(
  attempts: Record<string, Attempt>,
): Promise<string[]> {
  const worked: string[] = [];
  for (const [name, attempt] of Object.entries(attempts))
    if (await works(attempt)) worked.push(name);
  return worked;
}

function works(attempt: Attempt): Promise<boolean> {
  return make(attempt).then(
    () => true,
    () => false,
  );
}

async function make(attempt: Attempt): Promise<unknown> {
  if ('write' in attempt)
    return writeFileSync(attempt.write.replace('$TMPDIR', tmpdir()), '');
  if ('read' in attempt) return readFileSync(attempt.read);
  const host = '127.0.0.1';
  const port =
    'connect' in attempt ? attempt.connect : attempt.serve || freePort();
  const stop =
    'serve' in attempt
      ? await listen({ host, port }, async (socket) => void socket.end('.'))
      : undefined;
  // A connection that minicode holds is accepted too, so only a byte counts.
  try {
    const socket = await dial({ host, port });
    return await new Promise((resolve, reject) =>
      socket
        .setTimeout(CONNECT_MS, () => socket.destroy())
        .on('data', resolve)
        .on('end', reject)
        .on('close', reject),
    ).finally(() => socket.destroy());
  } finally {
    stop?.();
  }
}

/**
 * Throws unless commands can work here and the confinement holds. A Seatbelt
 * profile may load and yet do neither, as its language changes with macOS.
 */
export async function requireWorking({
  loopback,
  temp,
  control,
}: Plan & { temp: string; control: string }): Promise<void> {
  const said: Uint8Array[] = [];
  const script = ': > /dev/null && : > "$1/probe" && /bin/rm "$1/probe"';
  const { code } = await startProcess(
    { argv: ['/bin/sh', '-c', script, 'sh', temp], cwd: '/', env: {} },
    (chunk) => said.push(chunk),
  ).exited;
  if (code !== 0)
    throw new Error(`a shell fails in it: ${Buffer.concat(said)}`.trim());
  if (await works({ write: `${control}/probe` }))
    throw new Error('it does not stop writes');
  if (!loopback) return;
  if (!(await works({ serve: 0 }))) throw new Error('no server works in it');
  if (await works({ serve: loopback.canary }))
    throw new Error('it does not close ports');
}
