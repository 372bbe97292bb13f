import { expect, test } from 'bun:test';
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ROOT } from '../scripts/root.ts';

const LAYERS = [
  'main.ts',
  'frontends',
  'sdk',
  'app',
  'features',
  'agent',
  'services',
  'platform',
  'protocol',
];

const sources = [
  ...new Bun.Glob('**/*.{ts,tsx}').scanSync(join(ROOT, 'src')),
].map((name) => {
  const file = name.replaceAll('\\', '/');
  const text = readFileSync(join(ROOT, 'src', file), 'utf8');
  const code = text.replace(/\/\*[\s\S]*?\*\/|^\s*\/\/.*$/gm, '');
  const imports = [
    ...code.matchAll(
      /(?:^import |^(?:import|export|\}).* from |\bimport\(\s*)'([^']+)'/gm,
    ),
  ].map(([, path]) =>
    path.startsWith('.') ? `/${posix.join(posix.dirname(file), path)}` : path,
  );
  return { file, code, imports };
});

const inner = sources.flatMap(({ file, imports }) =>
  imports
    .filter((path) => path.startsWith('/') && !path.startsWith('/..'))
    .map((path) => ({ from: file.split('/'), to: path.slice(1).split('/') })),
);
const show = ({ from, to }) => `${from.join('/')} -> ${to.join('/')}`;
const filesWith = (pattern, allowed) =>
  sources
    .filter(({ file, code }) => pattern.test(code) && !allowed?.test(file))
    .map(({ file }) => file);

test('the scan sees the imports', () => {
  expect(inner.map(show)).toContain('agent/loop.ts -> agent/pipeline.ts');
  expect(inner.map(show)).toContain('main.ts -> frontends/cli/main.ts');
  expect(
    sources.filter(({ file }) => !LAYERS.includes(file.split('/')[0])),
  ).toEqual([]);
});

test('imports go down the layers', () => {
  const upward = inner.filter(
    ({ from, to }) => LAYERS.indexOf(to[0]) < LAYERS.indexOf(from[0]),
  );
  expect(upward.map(show)).toEqual([]);
});

test('features do not import each other', () => {
  const across = inner.filter(
    ({ from, to }) =>
      from[0] === 'features' && to[0] === 'features' && from[1] !== to[1],
  );
  expect(across.map(show)).toEqual([]);
});

test('the protocol can run in a browser', () => {
  const foreign = sources
    .filter(({ file }) => file.startsWith('protocol/'))
    .flatMap(({ imports }) =>
      imports.filter((path) => !path.startsWith('/protocol/')),
    );
  expect(foreign).toEqual([]);
});

test('only cli, config and platform read the environment', () => {
  const allowed = /^(frontends\/cli|services\/config|platform)\//;
  expect(
    filesWith(/(?<!')(process|Bun)\.env\b|process\.cwd\(/, allowed),
  ).toEqual([]);
});

test('every connection goes through the HTTP client', () => {
  const allowed = /^(platform\/http|frontends\/web\/)/;
  expect(
    filesWith(/(await|return|=>?) (globalThis\.)?fetch\(/, allowed),
  ).toEqual([]);
});

test('no module has a variable of its own', () => {
  expect(filesWith(/^(export )?(let|var) /m)).toEqual([]);
});
