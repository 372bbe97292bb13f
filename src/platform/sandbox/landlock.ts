import { closeSync, fstatSync, openSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Kernel, O_PATH_CLOEXEC } from './kernel.ts';
import { isWithin } from './plan.ts';

/** The first ABI that knows each thing. */
export const ABI = { renames: 2, truncate: 3, scopes: 6, unixSockets: 9 };

const WRITE_FILE = 1 << 1;
export const READ = 1 << 2;
const REMOVE_AND_MAKE = 0b1_1111_1111_0000;
const MAKE_DEVICES = (1 << 6) | (1 << 11);
const REFER = 1 << 13;
const TRUNCATE = 1 << 14;
export const CONNECT_UNIX = 1 << 16;
const ON_FILES = READ | WRITE_FILE | TRUNCATE | CONNECT_UNIX;
const ALL = ON_FILES | REMOVE_AND_MAKE | REFER;
export const READ_WRITE = ALL & ~MAKE_DEVICES;
const SIGNALS_AND_ABSTRACT_SOCKETS = 3;

/** An allow list of paths. Listing a folder is never restricted. */
export class Ruleset {
  readonly #kernel: Kernel;
  readonly #handled: number;
  readonly #fd: number;

  constructor(kernel: Kernel) {
    const abi = kernel.landlockAbi;
    this.#kernel = kernel;
    const unknown =
      (abi < ABI.unixSockets ? CONNECT_UNIX : 0) |
      (abi < ABI.truncate ? TRUNCATE : 0);
    this.#handled = ALL & ~unknown;
    const scopes = abi >= ABI.scopes ? SIGNALS_AND_ABSTRACT_SOCKETS : 0;
    const rights = BigUint64Array.from([this.#handled, 0, scopes], BigInt);
    this.#fd = kernel.must('landlock_create_ruleset', rights, 24);
  }

  allow(path: string, rights: number): void {
    let fd: number;
    try {
      fd = openSync(path, O_PATH_CLOEXEC);
    } catch {
      return; // What cannot be reached stays forbidden.
    }
    const possible = fstatSync(fd).isDirectory() ? ALL : ON_FILES;
    const rule = Int32Array.of(rights & possible & this.#handled, 0, fd);
    this.#kernel.call('landlock_add_rule', this.#fd, 1, rule);
    closeSync(fd);
  }

  /** There are no deny rules, so this allows everything beside the way down. */
  allowReadingExcept(hidden: string[], path = '/'): void {
    const inside = hidden.filter((secret) => isWithin(path, secret));
    if (inside.length === 0) this.allow(path, READ);
    if (inside.length === 0 || inside.includes(path)) return;
    for (const name of namesIn(path)) {
      this.allowReadingExcept(inside, join(path, name));
    }
  }

  /** Without `allThreads` (ABI 8), binds only this thread and its children. */
  enforce({ allThreads }: { allThreads: boolean }): void {
    this.#kernel.must('landlock_restrict_self', this.#fd, allThreads ? 8 : 0);
  }
}

/** Leaves out links: a rule would go to the target, which may be hidden. */
function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.isSymbolicLink())
      .map((entry) => entry.name);
  } catch {
    return [];
  }
}
