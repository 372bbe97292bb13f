import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { Mask } from '../../../src/features/shell/mask.ts';
import { secretsInFile } from '../../../src/features/shell/secrets.ts';

const ENV = `# old key: 9f8a7b6c5d4e3f
export API_KEY="sk-\\"quoted\\" 密钥"
DB_PASSWORD=postgres # for Docker
URL=mysql://app:p4ss!word@db/app
NODE_ENV=development
APP_NAME=my-project
PRIVATE_KEY="-----BEGIN KEY-----\\nfirst+line/one\\nsecond+line/two\\n-----END KEY-----"
`;

function masked(file, ...chunks) {
  const mask = new Mask(secretsInFile(file));
  const parts = chunks.map((chunk) => mask.pass(Buffer.from(chunk)));
  return Buffer.concat([...parts, mask.pass()])
    .toString()
    .replaceAll('[secret value hidden]', '#');
}

test.each([
  [ENV, "{ DB_PASSWORD: 'postgres' }", "{ DB_PASSWORD: '#' }"],
  [
    ENV,
    'cannot reach mysql://app:p4ss!word@db',
    'cannot reach mysql://app:#@db',
  ],
  [ENV, 'x9f8a7b6c5d4e3fx', 'x#x'],
  [ENV, 'first+line/one\nsecond%2Bline%2Ftwo', '#\n#'],
  [ENV, 'NODE_ENV=development\r\n', 'NODE_ENV=#\r\n'],
  ['TOKEN=back\\slash 密钥', '"back\\\\slash 密钥"', '"#"'],
  ['{"a":{"client_secret":"open sesame"}}', 'open sesame', '#'],
  ['db:\n  password: swordfish\n', 'swordfish', '#'],
  ['//host/:_authToken=npm-value\n', 'npm-value', '#'],
  ['machine a login b password swordfish', 'swordfish', '#'],
  ['-----BEGIN KEY-----\r\nabc+def/ghi=\r\n', 'abc+def/ghi=', '#'],
])('%#: a secret is hidden', (file, output, shown) => {
  expect(masked(file, output)).toBe(shown);
});

test('ordinary words stay', () => {
  const output =
    'image: postgres\n/src/my-project\n"dev": "NODE_ENV=development node ."';
  expect(masked(ENV, output)).toBe(output);
});

test('a line without end shows at once, unless a secret may follow', () => {
  const mask = new Mask(secretsInFile(ENV));
  expect(String(mask.pass(Buffer.from('Ready?')))).toBe('Ready?');
  expect(String(mask.pass(Buffer.from('p4ss')))).toBe('');
});

test('cutting the output anywhere changes nothing', () => {
  const bytes = Buffer.from(ENV);
  const whole = masked(ENV, bytes);
  expect(whole).not.toMatch(/9f8a|密钥|postgres|p4ss|line\//);
  fc.assert(
    fc.property(fc.array(fc.nat(bytes.length)), (cuts) => {
      const ends = [0, ...cuts.sort((a, b) => a - b), bytes.length];
      const chunks = ends
        .slice(1)
        .map((end, at) => bytes.subarray(ends[at], end));
      expect(masked(ENV, ...chunks)).toBe(whole);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a very long line is not cut through a secret', () => {
  const line = 'p4ss!word'.repeat(30_000);
  const chunks = line.match(/.{1,9998}/g);
  expect(masked(ENV, ...chunks)).toBe('#'.repeat(30_000));
});
