import { expect, test } from 'bun:test';
import { join } from 'node:path';
import { canIsolate, withLoopbackOnly } from '../../scripts/bench/loopback.ts';
import { finished, greenFolder } from '../support/minicode.ts';

const canBrowse = Bun.which('chromium') && canIsolate();

test.skipIf(!canBrowse)(
  'drives a real browser (needs chromium, unshare and ip)',
  async () => {
    const script = join(import.meta.dir, '../support/browsing.ts');
    const { stdout, stderr } = await finished(
      Bun.spawn(withLoopbackOnly([process.execPath, script]), {
        env: { ...process.env, MINICODE_TEST_FOLDER: greenFolder() },
        stderr: 'pipe',
      }),
    );
    expect(stderr).toBe('');
    const { results, ...facts } = JSON.parse(stdout);
    const [opened, clicked, left, typed] = results;
    for (const part of [
      '# by script',
      'pushed',
      'textbox "Name"',
      '- oops',
      'missing is not defined',
      'picture: the rule',
    ])
      expect(opened).toContain(part);
    expect(clicked).toContain('# clicked');
    expect(left).toContain('Permission denied');
    expect(typed).toContain('who=Ada seen=1');
    expect(facts).toEqual({
      sawImage: true,
      denied: 1,
      hosts: ['127.0.0.1'],
      left: [],
    });
  },
);
