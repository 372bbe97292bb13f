import type { EditorTheme } from '@earendil-works/pi-tui';
import type { Environment } from '../../../platform/host.ts';

export type Style = (text: string) => string;
type ThemeSetting = 'auto' | 'dark' | 'light';

type Colour = 'accent' | 'dim' | 'success' | 'warning' | 'error' | 'keyword';
type Emphasis = 'bold' | 'italic' | 'inverse' | 'underline' | 'strikethrough';

export interface Theme extends Record<Colour | Emphasis, Style> {
  editor: EditorTheme;
}

/** Of the 256 fixed colours. `auto` has mid-tones that read on any background. */
const PALETTE: Record<Colour, Record<ThemeSetting, number>> = {
  accent: { auto: 32, dark: 75, light: 25 },
  dim: { auto: 244, dark: 246, light: 242 },
  success: { auto: 29, dark: 114, light: 28 },
  warning: { auto: 166, dark: 179, light: 130 },
  error: { auto: 167, dark: 203, light: 160 },
  keyword: { auto: 134, dark: 176, light: 91 },
};

export const plain: Style = (text) => text;

export function createTheme({
  env,
  setting = 'auto',
}: {
  env: Environment;
  setting?: ThemeSetting;
}): Theme {
  const style = env.TERM === 'dumb' ? (): Style => plain : sgr;
  const colour = (name: Colour): Style =>
    env.NO_COLOR ? plain : style(`38;5;${PALETTE[name][setting]}`, '39');
  const accent = colour('accent');
  const dim = env.NO_COLOR ? style('2', '22') : colour('dim');
  const bold = style('1', '22');
  return {
    accent,
    dim,
    bold,
    success: colour('success'),
    warning: colour('warning'),
    error: colour('error'),
    keyword: colour('keyword'),
    italic: style('3', '23'),
    underline: style('4', '24'),
    inverse: style('7', '27'),
    strikethrough: style('9', '29'),
    editor: {
      borderColor: dim,
      selectList: {
        selectedPrefix: accent,
        selectedText: (text) => accent(bold(text)),
        description: dim,
        scrollInfo: dim,
        noMatch: dim,
      },
    },
  };
}

/** The style resumes after a nested one that ends with the same code. */
function sgr(on: string, off: string): Style {
  const open = `\x1b[${on}m`;
  const close = `\x1b[${off}m`;
  return (text) => text && open + text.replaceAll(close, open) + close;
}
