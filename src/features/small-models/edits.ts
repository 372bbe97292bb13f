import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { NamedInput } from '../../agent/aliases.ts';
import { peek } from '../../agent/project-files.ts';
import type { Session } from '../../agent/session.ts';
import { messageOf } from '../../platform/errors.ts';
import { languageOf } from '../../services/code/languages.ts';
import { looksLikePatch } from '../../services/code/patch.ts';
import { replacementBetween } from '../../services/code/replacement.ts';
import { intentOf } from '../../services/intent/index.ts';
import { MASKED } from '../../services/secrets/redact.ts';
import type { Purpose } from './fragment.ts';
import { merge } from './merge.ts';

/** A call to make. One with a `fault` only tells the model what was wrong. */
export type Action = NamedInput & { fault?: string };

interface Draft {
  /** Undefined for a file that is new, empty or out of reach. */
  before?: string;
  after: string;
  isWhole: boolean;
}

/** Gathers a reply's code blocks into one change for each file. */
export class BlockEdits {
  private readonly drafts = new Map<string, Draft>();
  private readonly others = new Map<string, Action[]>();
  private readonly purpose: Purpose;

  constructor(private readonly session: Session) {
    const { checkOutput, prompts = [] } = session.turn ?? {};
    const { onlyFix, removal } = intentOf(prompts.join('\n'));
    this.purpose = {
      isFix: checkOutput !== undefined || onlyFix,
      mayDrop: removal,
    };
  }

  has(path: string): boolean {
    return this.drafts.has(path) || this.others.has(path);
  }

  /** False if the block only quotes the file. */
  async add(path: string, code: string): Promise<boolean> {
    try {
      if (looksLikePatch(code))
        return this.also(path, {
          name: 'ApplyPatch',
          input: { patch: code, file_path: path },
        });
      // The block ended at a fence that belongs to the file, so the rest is missing.
      if ((code.match(/^[ \t]*```/gm)?.length ?? 0) % 2 === 1)
        throw new Error(
          'It holds a code block, so put four backticks around it.',
        );
      return await this.merge(path, code);
    } catch (error) {
      const fault = `A block was not put into ${path}. ${messageOf(error)}`;
      return this.also(path, {
        name: 'Edit',
        input: { file_path: path },
        fault,
      });
    }
  }

  actions(): Action[] {
    const saves = [...this.drafts].map(
      ([file_path, { before, after, isWhole }]) =>
        // Write refuses to replace a file that the model has not seen, and
        // only Edit puts hidden values back.
        before === undefined || (isWhole && !after.includes(MASKED))
          ? { name: 'Write', input: { file_path, content: after } }
          : {
              name: 'Edit',
              input: { file_path, ...replacementBetween(before, after) },
            },
    );
    return [...saves, ...[...this.others.values()].flat()];
  }

  private also(path: string, action: Action): true {
    this.others.getOrInsert(path, []).push(action);
    return true;
  }

  private async merge(path: string, code: string): Promise<boolean> {
    const draft = this.drafts.get(path);
    const exists = existsSync(resolve(this.session.cwd, path));
    const text = draft?.after ?? (exists ? await peek(path, this.session) : '');
    if (!text?.trim()) {
      this.drafts.set(path, { after: code, isWhole: true });
      return true;
    }
    const after = await merge(text, code, languageOf(path), this.purpose);
    if (after.trimEnd() === text.trimEnd()) return false;
    const isWhole = after === code || draft?.isWhole === true;
    this.drafts.set(path, {
      before: draft ? draft.before : text,
      after,
      isWhole,
    });
    return true;
  }
}
