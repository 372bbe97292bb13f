import { join } from 'node:path';
import { codeOf } from '../../platform/errors.ts';
import { appendBlob } from '../../services/storage/blobs.ts';

const FILE_MIB = 16;

/** The file that keeps output too long to return. A failing disk is noted. */
export class Spill {
  readonly #path: string;
  #room = FILE_MIB * 1024 * 1024;
  #failure: string | undefined;

  constructor(dir: string) {
    this.#path = join(dir, `bash-${crypto.randomUUID().slice(0, 13)}.log`);
  }

  write(bytes: Uint8Array): void {
    const room = this.#room;
    this.#room -= bytes.length;
    if (room <= 0 || this.#failure) return;
    try {
      appendBlob(this.#path, bytes.subarray(0, room));
    } catch (error) {
      this.#failure = codeOf(error) ?? 'disk error';
    }
  }

  /** Tells the model where to find the rest. */
  get whereabouts(): string {
    if (this.#failure) return `it could not be saved (${this.#failure})`;
    const part = this.#room < 0 ? `the first ${FILE_MIB} MiB are` : 'all is';
    return `${part} in ${this.#path}`;
  }
}
