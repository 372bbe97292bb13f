import type { Redact } from '../../../services/secrets/redact.ts';
import { writeBlob } from '../../../services/storage/blobs.ts';
import { projectPath } from '../../../services/storage/layout.ts';
import { tryReadRecord } from '../../../services/storage/records.ts';
import { lastOf } from '../text.ts';

const VERSION = 1;
const MAX_ENTRIES = 500;
/** Longer input is a paste, which the session's log already holds. */
const MAX_ENTRY_CHARS = 4000;

/** What was typed in a project, oldest first. */
export class InputHistory {
  entries: string[];
  private readonly path: string;

  constructor(
    projectDir: string,
    private readonly redact: Redact,
  ) {
    this.path = projectPath(projectDir, 'inputHistory');
    this.entries = this.read() ?? [];
  }

  add(text: string): void {
    if (text.length > MAX_ENTRY_CHARS) return;
    // Read again, since another terminal may have added its own.
    const stored = this.read();
    const entry = this.redact(text);
    const others = (stored ?? this.entries).filter((one) => one !== entry);
    this.entries = lastOf([...others, entry], MAX_ENTRIES);
    if (!stored) return;
    const record = { version: VERSION, entries: this.entries };
    writeBlob(this.path, JSON.stringify(record));
  }

  /** Nothing if a newer minicode wrote the file, which is then left alone. */
  private read(): string[] | undefined {
    const file = tryReadRecord<{ version?: number; entries?: unknown }>(
      this.path,
    );
    if ((file?.version ?? VERSION) > VERSION) return undefined;
    return Array.isArray(file?.entries)
      ? file.entries.filter((entry) => typeof entry === 'string')
      : [];
  }
}
