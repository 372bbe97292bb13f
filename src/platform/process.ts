import { closeSync } from 'node:fs';
import type { Environment } from './host.ts';
import {
  endTree,
  jobObjects,
  killTree,
  liveGroups,
  mayEndTree,
  signalGroup,
} from './process-tree.ts';
import { throughCmd } from './quoting.ts';

export interface Launch {
  /** The first is an absolute path. */
  argv: string[];
  cwd: string;
  env: Environment;
  /** On Windows, passes the arguments on without quoting them. */
  verbatim?: boolean;
  /** Gives the process a terminal, into which `write` types. */
  terminal?: { cols: number; rows: number };
}

export interface Exit {
  /** After a signal, 128 plus its number. */
  code: number;
  signal?: string;
}

export interface RunningProcess {
  /** Settles once the process has exited and its own output is delivered. */
  exited: Promise<Exit>;
  /** Settles once the children that it left running have ended too. */
  gone: Promise<void>;
  /** Ends the whole tree. */
  kill(): Promise<void>;
  /** The same at once, for when minicode itself is exiting. */
  killNow(): void;
}

export interface PipedProcess extends RunningProcess {
  /** Does nothing if the process has no input, or has closed it. */
  write(bytes: Uint8Array): void;
  endInput(): void;
}

export type OnOutput = (chunk: Uint8Array) => void;

export type StartPiped = (
  launch: Launch,
  onStdout: OnOutput,
  onStderr: OnOutput,
) => PipedProcess;

/** How long to read on after an exit, when a child holds the pipe open. */
const DRAIN_MS = 50;
const WATCH_MS = 1000;

/** Starts a process whose output and errors are one stream. Its only input is a terminal, if it gets one. */
export function startProcess(
  given: Launch,
  onOutput: OnOutput,
): PipedProcess & { pid: number } {
  const launch = throughCmd(given);
  const spawned = launch.terminal ? spawnInTerminal(launch) : spawn(launch);
  return follow(spawned, [onOutput, onOutput]);
}

/** Starts a process that has an input, and whose two outputs stay apart. */
export function startPiped(
  given: Launch,
  onStdout: OnOutput,
  onStderr: OnOutput,
): PipedProcess & { pid: number } {
  const launch = throughCmd(given);
  const child = Bun.spawn(launch.argv, {
    ...optionsOf(launch),
    stdin: 'pipe',
    stderr: 'pipe',
  });
  const { stdin, stdout, stderr } = child;
  const spawned: Spawned = {
    child,
    streams: [stdout, stderr],
    write: (bytes) => send(stdin, bytes),
    endInput: () => quietly(() => stdin.end()),
  };
  return follow(spawned, [onStdout, onStderr]);
}

/** Writes at once. It is no error if the process has closed its input, or ended. */
export function send(input: Bun.FileSink, data: Uint8Array | string): void {
  quietly(() => Promise.all([input.write(data), input.flush()]));
}

function quietly(action: () => unknown): void {
  Promise.try(action).catch(() => {});
}

function follow(
  { child, streams, release, write, endInput }: Spawned,
  sinks: [OnOutput, OnOutput],
): PipedProcess & { pid: number } {
  const readers = streams.map((stream) => stream.getReader());
  let open = true;
  const closed = Promise.allSettled(
    readers.map((reader, at) => pump(reader, sinks[at] ?? sinks[0])),
  ).then(() => {
    open = false;
    release?.();
  });
  const exited = child.exited.then(async (code) => {
    if (open) await drain(closed);
    return { code, signal: child.signalCode?.toString() };
  });

  // Once a tree has ended its id may be given out again: never signal it then.
  let ended = false;
  const windows = process.platform === 'win32';
  const reachable = (): boolean => !ended && mayEndTree(child);
  const gone = exited.then(async () => {
    // Whoever waits for the exit goes first.
    await new Promise(setImmediate);
    if (!windows && (open || signalGroup(child.pid, 0))) {
      while (liveGroups([child.pid]).length > 0) await idle(WATCH_MS);
    }
    while (jobObjects()?.isJobRunning(child.pid)) await idle(WATCH_MS);
    ended = true;
    await closed;
  });

  return {
    pid: child.pid,
    exited,
    gone,
    write: (bytes) => write?.(bytes),
    endInput: () => endInput?.(),
    async kill(): Promise<void> {
      if (reachable()) await endTree(child.pid);
      await exited;
      // A daemon that got away must not keep minicode reading.
      await Promise.allSettled(readers.map((reader) => reader.cancel()));
    },
    killNow(): void {
      if (reachable()) killTree(child.pid);
    },
  };
}

interface Spawned {
  child: Bun.Subprocess;
  streams: ReadableStream<Uint8Array>[];
  /** To be called when the streams have ended. */
  release?(): void;
  write?(bytes: Uint8Array): void;
  endInput?(): void;
}

function optionsOf({ cwd, env, verbatim }: Launch) {
  return {
    cwd,
    env,
    // A session of its own: not the user's terminal, and a group that can be signalled.
    detached: process.platform !== 'win32',
    windowsHide: true,
    windowsVerbatimArguments: verbatim,
  };
}

function spawnInTerminal(launch: Launch): Spawned {
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
  const writer = writable.getWriter();
  const child = Bun.spawn(launch.argv, {
    ...optionsOf(launch),
    terminal: {
      ...launch.terminal,
      data: (_, bytes) => void writer.write(Buffer.from(bytes)).catch(() => {}),
      exit: () => void writer.close().catch(() => {}),
    },
  });
  const { terminal } = child;
  return {
    child,
    streams: [readable],
    release: () => terminal?.close(),
    write: (bytes) =>
      void (terminal?.closed === false && terminal.write(bytes)),
  };
}

function spawn(launch: Launch): Spawned {
  const { argv } = launch;
  const options = optionsOf(launch);
  if (process.platform !== 'linux') {
    const child = Bun.spawn(argv, { ...options, stderr: 'pipe' });
    return { child, streams: [child.stdout, child.stderr] };
  }
  const { openPipe }: typeof import('./pipe.ts') = require('./pipe.ts');
  const { read, write } = openPipe();
  const release = (): void => closeSync(read);
  try {
    const child = Bun.spawn(argv, { ...options, stdout: write, stderr: write });
    return { child, streams: [Bun.file(read).stream()], release };
  } catch (error) {
    release();
    throw error;
  } finally {
    closeSync(write);
  }
}

async function pump(
  reader: { read(): Promise<{ value?: Uint8Array }> },
  onOutput: OnOutput,
): Promise<void> {
  while (true) {
    const { value } = await reader.read();
    if (!value) return;
    onOutput(value);
  }
}

function drain(closed: Promise<void>): Promise<void> {
  return new Promise((resolve) => {
    // The immediate lets a busy event loop read the pipe once more first.
    const timer = setTimeout(() => setImmediate(resolve), DRAIN_MS);
    void closed.then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}

/** Sleeps without keeping minicode alive. */
function idle(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms).unref());
}
