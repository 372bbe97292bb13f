import { expect, test } from 'bun:test';
import { call, machine } from '../support/minicode.ts';
import { prose, smallWindow } from '../support/small-window.ts';

const REQUEST = 'Port every module, and keep the “odd” spelling of 名字.';
const TODO = 'Check the ported modules twice';

function step(n) {
  if (n === 0)
    return call('TodoWrite', { todos: [{ content: TODO, status: 'pending' }] });
  if (n === 100) return 'Ported.';
  if (n % 4 === 1)
    return call('Write', { file_path: `src/m${n}.txt`, content: prose(1500) });
  if (n % 4 === 2)
    return call('Bash', { command: `cat big.txt > src/m${n}.txt` });
  return call('Read', {
    file_path: n % 4 === 3 ? 'big.txt' : 'chinese.txt',
    offset: n,
  });
}

test.each(['chat', 'responses', 'anthropic'])(
  'a 100-step job finishes in an 8k window: %s',
  async (api) => {
    const script = smallWindow(8192, (_, n) => step(n));
    using m = machine({
      script,
      config: { api },
      server: {
        routes: { '/props': { default_generation_settings: { n_ctx: 8192 } } },
      },
      files: {
        'big.txt': prose(60_000),
        'chinese.txt': '这一行全部都是中文的说明文字\n'.repeat(2000),
      },
    });
    const { json } = await m.prompt(REQUEST, [
      '--max-turns',
      '200',
      '--permission-mode',
      'full',
    ]);
    expect(json).toMatchObject({ result: 'Ported.', num_turns: 101 });
    expect(script.overflows).toBe(0);
    expect(script.summaries.length).toBeWithin(1, 30);

    const requests = m.server.requests.filter(({ tools }) => tools.length > 0);
    const last = JSON.stringify(requests.at(-1).messages);
    const changed = Array.from({ length: 100 }, (_, n) => n).filter((n) =>
      [1, 2].includes(n % 4),
    );
    for (const kept of [REQUEST, TODO, ...changed.map((n) => `src/m${n}.txt`)])
      expect(last).toContain(kept);

    const extending = requests.slice(1).filter(({ messages }, at) => {
      const before = requests[at].messages;
      return Bun.deepEquals(messages.slice(0, before.length), before);
    });
    expect(extending.length).toBeGreaterThan(60);
  },
);
