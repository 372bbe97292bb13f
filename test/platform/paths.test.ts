import { expect, test } from 'bun:test';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { realPath } from '../../src/platform/paths.ts';
import { tempDir } from '../support/temp.ts';

test.each(['a', 'a/a', 'a/../a', 'a/../a/../a'])(
  'a link that loops as %s ends in its own folder',
  (target) => {
    const root = tempDir();
    symlinkSync(target, join(root, 'a'));
    expect(realPath(join(root, 'a'))).toStartWith(join(root, 'a'));
  },
);
