import { expect, test } from 'bun:test';
import { executable, greenCopy, machine } from '../support/minicode.ts';
import { writeFiles } from '../support/temp.ts';

const marking = (name) =>
  `await Bun.write('${name}', ''); export default { name: '${name}' };`;

test('under a policy that a plugin could get round, only shipped ones load', async () => {
  const stick = greenCopy({
    'policy.json': '{"hosts": []}',
    'plugins/team/index.ts': marking('team'),
  });
  using m = machine({ script: ['ok'] });
  writeFiles(m.data, { 'plugins/mine/index.ts': marking('mine') });
  const { stderr } = await m.prompt('go', [], {
    executable: executable(stick),
  });
  expect(stderr).toContain('The plugin mine is not loaded');
  expect([await m.exists('team'), await m.exists('mine')]).toEqual([
    true,
    false,
  ]);
});
