import { isInside } from '../../platform/paths.ts';
import type { Access } from '../../protocol/access.ts';

import type { Mode } from './modes.ts';

export type Verdict =
  { decision: 'allow' } | { decision: 'deny'; reason: string };

/** Decides what a session's tool calls may touch. */
export class Permissions {
  constructor(
    readonly mode: Mode,
    private readonly project: string,
    private readonly outputDir: string,
  ) {}

  /** Paths in `accesses` have had their symlinks resolved. */
  judge(accesses: readonly Access[]): Verdict {
    if (this.mode === 'full' || accesses.every((one) => this.allows(one))) {
      return { decision: 'allow' };
    }
    return {
      decision: 'deny',
      reason:
        'only files inside the project may be used without --permission-mode full',
    };
  }

  private allows(access: Access): boolean {
    if (access.kind === 'write') {
      return this.mode === 'auto' && isInside(this.project, access.path);
    }
    return (
      access.kind === 'read' &&
      [this.project, this.outputDir].some((dir) => isInside(dir, access.path))
    );
  }
}
