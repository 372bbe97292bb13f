import { basename, sep } from 'node:path';
import type { Session } from '../../agent/session.ts';
import { backgroundJobs } from '../../features/shell/jobs.ts';
import { branchOf, checkoutOf } from '../../platform/repository.ts';
import { shortCount } from '../../protocol/words.ts';
import type { Reading } from '../../services/context/meter.ts';
import type { Look } from './look.ts';
import { fit, oneLine } from './text.ts';

const NEARLY_FULL_PERCENT = 80;

/** The line under the editor. */
export class StatusLine {
  private branch = '';
  private reading: Reading = { tokens: 0, basis: 'estimated' };

  constructor(
    private readonly look: Look,
    private readonly home: string | undefined,
  ) {}

  /** Kept apart from `line`, so that a key press reads no file and no log. */
  measure(session: Session): void {
    const checkout = checkoutOf(session.cwd);
    this.branch = checkout ? oneLine(branchOf(checkout)) : '';
    this.reading = session.context.read();
  }

  /** The fullest wording that fits. Mode, context and background commands are never given up. */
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
    const count = [...backgroundJobs(session).values()].filter(
      ({ exitCode }) => exitCode === undefined,
    ).length;
    const tasks = count > 0 ? theme.warning(t(`${count} in background`)) : '';
    const row = (...parts: string[]): string =>
      `  ${[...parts, tasks].filter(Boolean).join(dim(' · '))}`;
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
