import { PHRASES as CHAT } from '../../src/frontends/web/chat/zh.ts';
import { PHRASES as CONFIG } from '../../src/frontends/web/config/zh.ts';
import { PHRASES as WORKFLOWS } from '../../src/frontends/web/workflows/zh.ts';
import { FRAME_PHRASES } from '../../src/frontends/web/zh.ts';
import { createTranslator } from '../../src/protocol/language.ts';
import { SESSION_PHRASES } from '../../src/protocol/zh.ts';
import { browse } from './browser.ts';
import { serve } from './serve.ts';

export const LOCALES = ['en-US', 'zh-CN'];

const chinese = createTranslator(
  SESSION_PHRASES,
  FRAME_PHRASES,
  CONFIG,
  WORKFLOWS,
  CHAT,
);

/**
 * A server on `box` and a browser in `locale`. Use with `await using`. Tests name
 * things in English, and `t` throws if the page would have no Chinese for one.
 */
export async function webUi(box, locale, { args = [], ...options } = {}) {
  let server = await serve(box, args, options);
  const { origin } = server;
  const browser = await browse(server.url, { locale });
  const t = (english) => {
    if (locale !== 'zh-CN') return english;
    if (chinese(english) === english) throw new Error(`No Chinese: ${english}`);
    return chinese(english);
  };
  const tabOf = (page) => {
    const button = (name, within = page) =>
      within.getByRole('button', { name: t(name), exact: true });
    const message = page.getByRole('textbox', {
      name: t('Message'),
      exact: true,
    });
    return Object.assign(page, {
      button,
      message,
      dialog: page.getByRole('dialog'),
      field: (name) => page.getByLabel(t(name), { exact: true }),
      see: (text, within = page) => within.getByText(text).first().waitFor(),
      open: (path) => page.goto(`${origin}/#${path}`),
      async say(text) {
        await message.fill(text);
        await button('Send', page.locator('.composer')).click();
      },
    });
  };
  return {
    t,
    page: tabOf(browser.page),
    api: (...request) => server.api(...request),
    newTab: async (path) => tabOf(await browser.newTab(`${origin}/#${path}`)),
    /** Kills the server, starts another on its port, and opens the new address in a tab of its own. */
    async restart(more = {}) {
      server.child.kill('SIGKILL');
      await server.child.exited;
      const port = ['--port', new URL(origin).port];
      server = await serve(box, [...args, ...port], { ...options, ...more });
      const tab = await browser.newTab(server.url);
      await tab.waitForURL((url) => !url.search);
      await tab.close();
    },
    async [Symbol.asyncDispose]() {
      await using _ = server;
      await browser[Symbol.asyncDispose]();
    },
  };
}
