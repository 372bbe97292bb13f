import { Console } from 'node:console';
import { ndJsonStream, type Stream } from '@agentclientprotocol/sdk';
import { writeRaw } from '../../platform/stdio.ts';

/** Keeps stdout for the protocol: what a plugin prints goes to stderr. */
export function claimStdio(): Stream {
  const write = process.stderr.write.bind(process.stderr);
  Object.assign(console, new Console(process.stderr), { write });
  process.stdout.write = write;
  const output = new WritableStream<Uint8Array>({
    write: (line) => writeRaw(Buffer.from(line).toString().trimEnd()),
  });
  return ndJsonStream(output, Bun.stdin.stream());
}
