/** Takes the README's picture from the compiled program. Needs Linux and Chromium. */
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import type { IBufferCell, Terminal } from '@xterm/headless';
import { makeTempDir } from '../src/platform/temp.ts';
import { runScript, withCompiledOffline } from './bench/launch.ts';
import { isIsolated } from './bench/loopback.ts';
import { writeFiles } from './bench/run.ts';
import { ROOT } from './root.ts';

const CELL = { width: 9, height: 20 };
const MARGIN = 20;
const DARK = { ink: '#dcdfe4', paper: '#16181d' };
const LIGHT = { ink: '#1f2328', paper: '#ffffff' };

const FILES = {
  'cart.py': `def total(items, discount=0):
    """The price of a cart in cents. The discount is a percentage."""
    subtotal = sum(item.price for item in items)
    return round(subtotal * (100 - discount) / 100)
`,
  'test_cart.py': `from types import SimpleNamespace as Item
from cart import total

got = total([Item(price=250, quantity=3)])
if got != 750:
    raise SystemExit(f"FAIL three of a kind: expected 750, got {got}")
`,
};
const PROMPT =
  'The cart total is too low when I buy several of one item. Fix it.';
const SCRIPT = [
  { calls: [{ name: 'Bash', input: { command: 'python3 -B test_cart.py' } }] },
  { calls: [{ name: 'Grep', input: { pattern: 'def total|subtotal' } }] },
  {
    text: 'Found it: `total()` adds each price **once** and ignores `quantity`.',
    calls: [
      {
        name: 'Edit',
        input: {
          file_path: 'cart.py',
          old_string: 'item.price for',
          new_string: 'item.price * item.quantity for',
        },
      },
    ],
  },
];

const { values: options } = parseArgs({
  options: {
    out: { type: 'string', default: join(ROOT, 'docs/images/terminal.png') },
    columns: { type: 'string', default: '88' },
    locale: { type: 'string', default: 'en_US.UTF-8' },
    light: { type: 'boolean' },
  },
});
const { ink, paper } = options.light ? LIGHT : DARK;
const columns = Number(options.columns);

/** The rows of the screen at the approval of the fix, as HTML. */
async function playBugFix(program: string): Promise<string[]> {
  // Tests have no annotations, and `require` keeps them from the type checker.
  const { startModelServer } = require('../test/support/model-server.ts');
  const { terminal } = require('../test/support/terminal.ts');
  const home = makeTempDir('screenshot');
  const cwd = join(home, 'shop');
  await writeFiles(cwd, FILES);
  Bun.spawnSync(['git', 'init', '-b', 'main'], { cwd });
  using model = startModelServer(SCRIPT);
  const env = {
    PATH: '/usr/bin:/bin',
    HOME: home,
    LANG: options.locale,
    MINICODE_HOME: join(home, '.minicode'),
    MINICODE_BASE_URL: model.url,
    MINICODE_MODEL: 'scripted',
  };
  await using ui = terminal(
    { cwd, env },
    ['--permission-mode', 'ask', '--allow', 'Bash', PROMPT],
    { cols: columns, rows: 60, program },
  );
  await ui.waitFor(/3 \+ .*subtotal/);
  await Bun.sleep(500);
  const rows: string[] = ui.text().split('\n');
  return rows.map((_, y) => rowHtml(ui.screen, y));
}

function rowHtml(screen: Terminal, y: number): string {
  const line = screen.buffer.active.getLine(y);
  const cells = Array.from({ length: columns }, (_, x) => line?.getCell(x));
  return `<div>${cells.map((cell) => (cell ? cellHtml(cell) : '')).join('')}</div>`;
}

function cellHtml(cell: IBufferCell): string {
  const colour = cell.isFgPalette() ? paletteColour(cell.getFgColor()) : ink;
  const style = [
    `width:${cell.getWidth() * CELL.width}px`,
    cell.isInverse()
      ? `color:${paper};background:${colour}`
      : `color:${colour}`,
    cell.isBold() && 'font-weight:bold',
    cell.isItalic() && 'font-style:italic',
    // A terminal stretches these to join the rows.
    /[│▌]/.test(cell.getChars()) && 'transform:scaleY(1.15)',
  ];
  return `<span style="${style.filter(Boolean).join(';')}">${Bun.escapeHTML(cell.getChars())}</span>`;
}

/** Of xterm's colour cube and greys, which are all that the theme uses. */
function paletteColour(index: number): string {
  const level = (step: number): number => step && 55 + 40 * step;
  const channels = [36, 6, 1].map((place) =>
    index >= 232
      ? 8 + 10 * (index - 232)
      : level(Math.floor((index - 16) / place) % 6),
  );
  return `rgb(${channels})`;
}

async function photograph(rows: readonly string[]): Promise<void> {
  const dir = makeTempDir('picture');
  const page = join(dir, 'screen.html');
  const shot = join(dir, 'screen.png');
  await Bun.write(
    page,
    `<!doctype html><meta charset="utf-8"><style>
body { margin: ${MARGIN}px; background: ${paper}; white-space: pre;
  font: 15px/${CELL.height}px "DejaVu Sans Mono", "Noto Sans Mono CJK SC", monospace }
div { display: flex; height: ${CELL.height}px }
span { flex: none }
</style>${rows.join('')}`,
  );
  const width = columns * CELL.width + 2 * MARGIN;
  const height = rows.length * CELL.height + 2 * MARGIN;
  const { success, stderr } = Bun.spawnSync([
    'chromium',
    '--headless',
    // It cannot start its sandbox as the namespace's root.
    '--no-sandbox',
    '--hide-scrollbars',
    '--disable-lcd-text',
    '--force-device-scale-factor=2',
    `--user-data-dir=${dir}`,
    `--window-size=${width},${height}`,
    `--screenshot=${shot}`,
    page,
  ]);
  if (!success) throw new Error(stderr.toString());
  const png = await new Bun.Image(shot).png({ palette: true }).bytes();
  await Bun.write(resolve(options.out), png);
}

await runScript(() =>
  withCompiledOffline(async (executable) => {
    // Chromium calls its makers' servers unasked.
    if (!isIsolated()) throw new Error('This needs "unshare" and "ip".');
    await photograph(await playBugFix(executable));
    return 0;
  }),
);
