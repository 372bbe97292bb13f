import type { Translate } from '../../../protocol/language.ts';
import type { ChecklistItem, View } from '../../../protocol/view.ts';
import { drawDiff, drawTally, parsePatch } from './diff.ts';
import { breakLines, hang, reveal, wrap } from './text.ts';
import type { Theme } from './theme.ts';

export interface RenderStyle {
  theme: Theme;
  t: Translate;
}

/** A person approves by this, so it folds nothing and hides nothing. */
export function drawView(
  view: View,
  width: number,
  look: RenderStyle,
): string[] {
  const { theme } = look;
  switch (view.kind) {
    case 'text':
      return breakLines(reveal(view.text), width);
    case 'checklist':
      return drawChecklist(view.items, width, theme);
    case 'diff': {
      const lines = parsePatch(view.patch);
      const title = `${theme.bold(reveal(view.path))} ${drawTally(lines, theme)}`;
      return [...wrap(title, width), ...drawDiff(lines, width, theme)];
    }
    case 'terminal':
      return [
        ...drawCommand(view.command, width, theme),
        ...(view.output ? breakLines(reveal(view.output), width) : []),
        ...drawExitCode(view.exitCode, width, look),
      ];
  }
}

function drawCommand(command: string, width: number, theme: Theme): string[] {
  // A new line starts a new command and a wrapped one does not: mark which.
  return reveal(command)
    .split('\n')
    .flatMap((line, at) =>
      hang(
        theme.dim(at === 0 ? '$' : '>'),
        breakLines(line, width - 2).map(theme.bold),
      ),
    );
}

export function drawExitCode(
  code: number | undefined,
  width: number,
  { theme, t }: RenderStyle,
): string[] {
  return code ? wrap(t(`Exit code ${code}`), width).map(theme.error) : [];
}

export function drawChecklist(
  items: readonly ChecklistItem[],
  width: number,
  theme: Theme,
): string[] {
  return items.flatMap(({ status, text }) => {
    const lines = wrap(reveal(text), width - 2);
    if (status === 'pending') return hang(theme.dim('○'), lines);
    return status === 'completed'
      ? hang(theme.success('✓'), lines.map(theme.dim))
      : hang(theme.accent('▸'), lines.map(theme.bold));
  });
}
