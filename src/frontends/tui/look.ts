import type { Translate } from '../../protocol/language.ts';
import type { Item } from '../../protocol/transcript.ts';
import type { View } from '../../protocol/view.ts';
import type { Config } from '../../services/config/index.ts';
import type * as Render from './render/index.ts';
import { createTheme, type Theme } from './render/theme.ts';
import type { ScreenBlock } from './screen/frame.ts';
import { reveal, wrap } from './text.ts';

/** Colours, language and the drawing of items: what every part draws with. */
export class Look {
  readonly theme: Theme;
  private loaded?: ReturnType<typeof Render.createRenderer>;

  constructor(
    config: Config,
    readonly t: Translate,
  ) {
    const setting = config.get((all) => all.theme);
    this.theme = createTheme({ env: config.env, setting });
  }

  /** Loaded on first use, and at once: a paint cannot wait for a promise. */
  get renderer(): ReturnType<typeof Render.createRenderer> {
    if (!this.loaded) {
      const { createRenderer }: typeof Render = require('./render/index.ts');
      this.loaded = createRenderer(this.theme, this.t);
    }
    return this.loaded;
  }

  item(item: Item, live = false): ScreenBlock {
    return (width, expanded) =>
      this.renderer.item(item, width, { expanded, live });
  }

  view(view: View): ScreenBlock {
    return (width) => ['', ...this.renderer.view(view, width)];
  }

  /** Translated plain text. */
  text(english: string, style = (line: string): string => line): ScreenBlock {
    return (width) => ['', ...wrap(reveal(this.t(english)), width).map(style)];
  }
}
