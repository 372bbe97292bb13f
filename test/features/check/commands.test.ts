import { expect, test } from 'bun:test';
import { checkIn } from '../../../src/features/check/commands.ts';
import { claimsChange, intentOf } from '../../../src/services/intent/index.ts';

const inferred = (prompt) =>
  intentOf(prompt).fix ? checkIn(prompt) : undefined;

test.each([
  ['`python3 test_a.py` fails. Fix it.', 'python3 test_a.py'],
  ['Can you fix `node a.test.js`?', 'node a.test.js'],
  ['make npm test pass', 'npm test'],
  ['pytest -k foo fails. Fix it', 'pytest -k foo'],
  ['cd web && npm test fails; fix it', 'cd web && npm test'],
  [
    'python3 -m unittest test_calc fails, fix it',
    'python3 -m unittest test_calc',
  ],
  ['make test fails, fix it', 'make test'],
  ["`pytest` isn't passing so fix it", 'pytest'],
  ['Fix `npm run test:unit`', 'npm run test:unit'],
  ['Fix `pytest tests/install/`', 'pytest tests/install/'],
  ['pytest -q tests/unit is red, please repair', 'pytest -q tests/unit'],
  ['Why does `cargo build` fail? Fix it.', 'cargo build'],
  ["`go test ./...` doesn't pass; fix the code", 'go test ./...'],
  ['Fix `cd api && CI=1 npm run lint`', 'cd api && CI=1 npm run lint'],
  ['运行 `sh test.sh` 失败了，请修复。', 'sh test.sh'],
  ['`make check` échoue. Corrige le code.', 'make check'],
  ['`./run_tests.sh` падает, исправь', './run_tests.sh'],
])('%j has a check', (prompt, command) => {
  expect(inferred(prompt)).toBe(command);
});

test.each([
  'Why does `./deploy.sh` fail?',
  '`./deploy.sh` fails. Fix it.',
  'Why does `npm test` fail?',
  'How do I fix `npm test`?',
  "Explain why `pytest` fails, but don't fix it.",
  'Write a failing test for the parser; `pytest` should show it.',
  'Write a failing test for the fix in `npm test`.',
  "Fix the typo, and don't run `npm test`.",
  'Fix `npm test && npm publish`',
  'Fix `make test deploy`',
  'Fix `pytest; rm -rf build`',
  'Fix `npx eslint --fix .`',
  'Fix `rm test.txt`',
  'Fix the typo in `sh tests/reset_db.sh`',
  'Fix `make build uninstall`',
  'Fix `npm test -- -u`',
  'Fix the pytest warning in the docs',
  'Fix the typo in the "npm test" line of the README',
  'Add debug logging to `pytest`',
  'Get familiar with how `pytest` works',
  'I want to know how to fix `pytest`',
  'Write a failing test so we can see how `pytest` works',
  "Debug `pytest` and propose a patch. Don't edit any files.",
  'What does fix.py do for `pytest`?',
  'Fix this log:\n```\nrun `npm test`\n```\n> or `pytest`',
])('%j has none', (prompt) => {
  expect(inferred(prompt)).toBeUndefined();
});

test.each([
  ["I've fixed the bug in calc.py.", true],
  ['The file has been updated.', true],
  ['Fixed: it now adds.', true],
  ['已经修复了 calc.py', true],
  ['calc.py を修正しました。', true],
  ['Ich habe calc.py korrigiert.', true],
  ['Я исправил calc.py', true],
  ['I have not changed calc.py.', false],
  ['Nothing was fixed.', false],
  ['calc.py adds two numbers.', false],
  ['我没有修改 calc.py', false],
])('%j claims a change: %p', (reply, claims) => {
  expect(claimsChange(reply, { fix: true })).toBe(claims);
});
