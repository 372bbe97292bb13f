/** The listening sockets of this process's network namespace, on Linux. */
import { closeSync, readFileSync, readSync, writeSync } from 'node:fs';
import type { Kernel } from './kernel.ts';
import { FAMILY } from './seccomp.ts';

export interface Listener {
  port: number;
  inode: number;
}

const TCP_LISTEN = 10;

export function tcpListeners(kernel: Pick<Kernel, 'must'>): Listener[] {
  try {
    return [FAMILY.inet, FAMILY.inet6].flatMap((family) =>
      dump(kernel, family),
    );
  } catch {
    return ['tcp', 'tcp6'].flatMap((name) =>
      table(name).flatMap(([, local = '', , state = '', , , , , , inode]) =>
        Number.parseInt(state, 16) === TCP_LISTEN
          ? { port: Number.parseInt(local.slice(-4), 16), inode: Number(inode) }
          : [],
      ),
    );
  }
}

/** Asks sock_diag, as `ss` does. `/proc/net/tcp` takes a hundred times as long. */
function dump(kernel: Pick<Kernel, 'must'>, family: number): Listener[] {
  const [RAW_CLOEXEC, SOCK_DIAG, BY_FAMILY, DUMP, DONE, TCP] = [
    0x8_0003, 4, 20, 0x301, 3, 6,
  ];
  const request = Buffer.alloc(72);
  request.writeUInt32LE(request.length, 0);
  request.writeUInt16LE(BY_FAMILY, 4);
  request.writeUInt16LE(DUMP, 6);
  request.set([family, TCP], 16);
  request.writeUInt32LE(1 << TCP_LISTEN, 20);
  const socket = kernel.must('socket', FAMILY.netlink, RAW_CLOEXEC, SOCK_DIAG);
  try {
    writeSync(socket, request);
    const found: Listener[] = [];
    const reply = Buffer.allocUnsafe(32_768);
    for (;;) {
      const end = readSync(socket, reply);
      for (let at = 0; at < end; at += (reply.readUInt32LE(at) + 3) & ~3) {
        const type = reply.readUInt16LE(at + 4);
        if (type === DONE && reply.readInt32LE(at + 16) === 0) return found;
        if (type !== BY_FAMILY) throw new Error('the kernel has no sock_diag');
        found.push({
          port: reply.readUInt16BE(at + 20),
          inode: reply.readUInt32LE(at + 84),
        });
      }
    }
  } finally {
    closeSync(socket);
  }
}

/** Each bound Unix socket's path, or its abstract name after `@`. */
export function unixSockets(): { name: string; inode: number }[] {
  return table('unix').flatMap(([, , , , , , inode, ...name]) =>
    name.length > 0 ? { name: name.join(' '), inode: Number(inode) } : [],
  );
}

/** Leaves out `/run`, which has most of them and is hidden whole. */
export function socketFiles(): string[] {
  const names = new Set(unixSockets().map(({ name }) => name));
  return [...names].filter((name) => /^\/(?!run\/)/.test(name));
}

function table(name: string): string[][] {
  try {
    const [, ...rows] = readFileSync(`/proc/net/${name}`, 'utf8').split('\n');
    return rows.map((row) => row.trim().split(/ +/));
  } catch {
    return [];
  }
}
