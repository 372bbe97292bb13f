import { basename, dirname, join, resolve, sep } from 'node:path';
import type { Session } from '../../agent/session.ts';
import { readStart } from '../../platform/find-file.ts';
import type { Reading } from '../../services/context/meter.ts';
import type { Look } from './look.ts';
import { fit, oneLine, shortCount } from './text.ts';

const NEARLY_FULL_PERCENT = 80;

/** The line under the editor. */
export class Status {
  private branch = '';
  private reading: Reading = { tokens: 0, basis: 'estimated' };

  constructor(
    private readonly look: Look,
    private readonly home: string | undefined,
  ) {}

  /** Kept apart from `line`, so that a key press reads no file and no log. */
  measure(session: Session): void {
    this.branch = oneLine(branchOf(session.cwd));
    this.reading = session.context.read();
  }

  /** The fullest wording that fits. Mode and context are never given up. */
  line(session: Session, speed: number | undefined, width: number): string {
    const { theme, t } = this.look;
    const { cwd, model, permissions } = session;
    const { tokens, basis } = this.reading;
    const { dim } = theme;
    const percent = Math.round((tokens * 100) / model.contextWindow);
    const gauge = percent >= NEARLY_FULL_PERCENT ? theme.warning : dim;
    const used = `${basis === 'measured' ? '' : '~'}${percent}%`;
    const brief = gauge(used);
    const full = gauge(
      `${t(`${used} of ${shortCount(model.contextWindow)}`)} ${t(basis)}`,
    );
    const tint = permissions.mode === 'full' ? theme.error : theme.accent;
    const mode = tint(permissions.mode);
    const name = dim(oneLine(model.name));
    const pace = speed ? dim(`${Math.round(speed)} tok/s`) : '';
    const place = (folder: string): string =>
      dim(oneLine(folder) + (this.branch && ` (${this.branch})`));
    const { home } = this;
    const inHome = home && (cwd + sep).startsWith(home + sep);
    const path = inHome ? `~${cwd.slice(home.length)}` : cwd;
    const row = (...parts: string[]): string =>
      `  ${parts.filter(Boolean).join(dim(' · '))}`;
    const room = width - Bun.stringWidth(row(mode, brief)) - 4;
    return (
      [
        row(place(path), name, mode, full, pace),
        row(place(basename(cwd)), name, mode, full, pace),
        row(place(basename(cwd)), name, mode, brief, pace),
        row(place(basename(cwd)), name, mode, brief),
      ].find((line) => Bun.stringWidth(line) < width) ??
      row(fit(name, Math.max(1, room)), mode, brief)
    );
  }
}

/** The branch, or the start of a detached commit. Git is not run. */
function branchOf(folder: string): string {
  const read = (path: string): string =>
    readStart(path, 1024).toString().trim();
  const dotGit = join(folder, '.git');
  // In a worktree or a submodule, `.git` is a file that names the real folder.
  const [, linked = dotGit] = /^gitdir: (.+)/.exec(read(dotGit)) ?? [];
  const head = read(resolve(folder, linked, 'HEAD'));
  if (head)
    return /^ref: refs\/heads\/(.+)/.exec(head)?.[1] ?? head.slice(0, 7);
  return dirname(folder) === folder ? '' : branchOf(dirname(folder));
}
