import { expect, test } from 'bun:test';
import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tempDir } from '../../support/temp.ts';
import { project } from './project.ts';

const TREE = {
  '.gitignore': '\uFEFFbuild/\r\n*.log\r\n/top.ts\r\n',
  '.hidden/a.ts': 'x',
  'top.ts': 'x',
  'a.log': 'x',
  'build/a.ts': 'x',
  'src/.gitignore': '!keep.log\n!build/\n',
  'src/.ignore': 'made.ts\n',
  'src/top.ts': 'x',
  'src/made.ts': 'x',
  'src/keep.log': 'x',
  'src/drop.log': 'x',
  'src/build/b.ts': 'x',
};
const VISIBLE = '.hidden/a.ts\nsrc/build/b.ts\nsrc/keep.log\nsrc/top.ts';

test.each([[{}], [{ '.git/a.ts': 'x' }]])(
  'Glob and Grep honour nested ignore files (%j)',
  async (git) => {
    const { run } = project({ ...TREE, ...git });
    expect(await run('Glob', { pattern: '**/*.{ts,log}' })).toBe(VISIBLE);
    expect(
      await run('Grep', {
        pattern: '^x',
        glob: '**/*',
        output_mode: 'files_with_matches',
      }),
    ).toBe(VISIBLE);
    expect(await run('Glob', { pattern: '*.log', path: 'src' })).toBe(
      'src/keep.log',
    );
  },
);

test('an ignored folder is searched when named', async () => {
  const { run } = project(TREE);
  expect(await run('Glob', { pattern: 'build/**' })).toBe('build/a.ts');
  expect(await run('Glob', { pattern: '*', path: 'build' })).toBe('build/a.ts');
  expect(await run('Grep', { pattern: 'x', path: 'build' })).toBe(
    'build/a.ts:1:x',
  );
});

test('ignore files above a repository do not count', async () => {
  const { run } = project({
    '.gitignore': '*.ts',
    'repo/.git/HEAD': '',
    'repo/a.ts': 'x',
  });
  expect(await run('Glob', { pattern: '*', path: 'repo' })).toBe('repo/a.ts');
  expect(await run('Grep', { pattern: 'x', path: 'repo' })).toBe(
    'repo/a.ts:1:x',
  );
});

test('declares every folder that a pattern reaches', async () => {
  const { dir, accesses } = project();
  const paths = async (pattern) =>
    (await accesses('Glob', { pattern })).map(({ path }) => path).sort();
  expect(await paths('**/*')).toEqual([dir]);
  expect(await paths('../{*,*.x}')).toEqual([dirname(dir)]);
  expect(await paths('{x,link/y}')).toEqual([dir, join(dir, 'link')]);
  expect(await paths(`${dirname(dir).replaceAll('\\', '/')}/*`)).toEqual([
    dirname(dir),
  ]);
  await expect(paths('{a,b}'.repeat(30))).rejects.toThrow('over 1000');
  await expect(paths('{1..999}{1..999}')).rejects.toThrow('over 1000');
});

test.skipIf(process.platform === 'win32')(
  'a walk stays inside its folder',
  async () => {
    const { dir, run } = project({ 'in/a/b': '', out: 'x' });
    symlinkSync(tempDir({ secret: 'x' }), join(dir, 'in/link'));
    expect(await run('Glob', { pattern: '**', path: 'in' })).toBe(
      'in/a/b\nin/link',
    );
    for (const pattern of ['*/secret', '*/../../*', '{*,link/*}/secret']) {
      expect(await run('Glob', { pattern, path: 'in' })).toBe(
        'No files found.',
      );
    }
    expect(await run('Grep', { pattern: 'x', path: 'in' })).toBe(
      'No matches found.',
    );
  },
);

test('shows the first files and the total, and can be stopped', async () => {
  const names = Array.from({ length: 450 }, (_, n) => `f${1000 + n}`);
  const { run, abort } = project(
    Object.fromEntries(names.map((name) => [name, ''])),
  );
  const lines = (await run('Glob', { pattern: '*' })).split('\n');
  expect(lines.pop()).toContain('200 of 450');
  expect(lines).toEqual(names.slice(0, 200));
  abort.abort();
  await expect(run('Glob', { pattern: '*' })).rejects.toThrow('abort');
});

test('a bare pattern that finds nothing shows what subfolders hold', async () => {
  const { run } = project({ 'a.md': '', 'db/b.md': '', 'db/c.sql': '' });
  expect(await run('Glob', { pattern: '*.md' })).toBe('a.md');
  expect(await run('Glob', { pattern: '*.sql' })).toBe(
    'No files found in the folder itself. In its subfolders:\ndb/c.sql',
  );
  expect(await run('Glob', { pattern: '*.py' })).toBe('No files found.');
});
