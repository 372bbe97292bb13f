import { Markdown, type MarkdownTheme } from '@earendil-works/pi-tui';
import { highlight } from './highlight.ts';
import { firstPiece } from './pieces.ts';
import { breakLines, clean, fit } from './text.ts';
import { plain, type Theme } from './theme.ts';

const NUMERIC_ENTITY = /&#(x[\da-f]+|\d+);/gi;
/** Has no width. Inside an entity, it keeps the parser from decoding it. */
const WORD_JOINER = '\u2060';

/** The start of a reply, which more text cannot change. */
interface Settled {
  source: string;
  width: number;
  lines: string[];
  fence?: string;
}

/** Draws replies in pieces, so that a growing one costs only its last piece. */
export class ReplyPainter {
  private readonly component: Markdown;
  private growing?: Settled;

  constructor(theme: Theme) {
    this.component = new Markdown('', 0, 0, markdownTheme(theme));
  }

  draw(text: string, width: number, live: boolean): string[] {
    const { growing } = this;
    const settled: Settled =
      growing?.width === width && text.startsWith(growing.source)
        ? growing
        : { source: '', width, lines: [] };
    if (live) this.growing = settled;
    else if (settled === growing) this.growing = undefined;
    for (;;) {
      const rest = text.slice(settled.source.length);
      const { length, fence } = firstPiece(rest, settled.fence);
      const lines = this.drawPiece(rest.slice(0, length), settled);
      if (length === rest.length) return settled.lines.concat(lines);
      // The code goes on in the next piece, so its closing rule goes.
      if (fence) lines.pop();
      else if (rest.endsWith('\n\n', length)) lines.push('');
      settled.lines.push(...lines);
      settled.source = text.slice(0, settled.source.length + length);
      settled.fence = fence;
    }
  }

  private drawPiece(source: string, { fence, width }: Settled): string[] {
    const text = clean(fence ? `${fence}\n${source}` : source);
    const lines = this.layOut(text.trimEnd(), width)
      .slice(fence ? 1 : 0)
      .map((line) => line.replaceAll(WORD_JOINER, '').trimEnd());
    return fit(lines, width);
  }

  private layOut(text: string, width: number): readonly string[] {
    this.component.setText(text.replace(NUMERIC_ENTITY, disarm));
    try {
      return this.component.render(width);
    } catch (error) {
      // A model stuck on `>` nests quotes deeper than the parser's stack.
      if (!(error instanceof RangeError)) throw error;
      return [...breakLines(text, width), ''];
    }
  }
}

/** Keeps an entity such as `&#27;` as it is written. */
function disarm(entity: string, digits: string): string {
  const character = String.fromCodePoint(Math.min(+`0${digits}`, 0x10ffff));
  const harmless = character !== '\n' && clean(character) === character;
  return harmless ? entity : `&${WORD_JOINER}${entity.slice(1)}`;
}

function markdownTheme(theme: Theme): MarkdownTheme {
  const { accent, dim, bold, italic, underline, strikethrough } = theme;
  return {
    bold,
    italic,
    underline,
    strikethrough,
    heading: accent,
    link: accent,
    linkUrl: dim,
    code: accent,
    codeBlock: plain,
    codeBlockBorder: (fence) => dim(`─── ${fence.slice(3)}`.trimEnd()),
    codeBlockIndent: '',
    quote: dim,
    quoteBorder: dim,
    hr: dim,
    listBullet: dim,
    highlightCode: (code, fence = '') => highlight(code, fence, theme),
    // A target is shown as text: none hides behind a label or enters a sequence.
    resolveLink: () => undefined,
  };
}
