import { expect, test } from 'bun:test';
import * as fc from 'fast-check';
import { ValueFilter } from '../../../src/services/secrets/value-filter.ts';
import { SecretIndex } from '../../../src/services/secrets/value-index.ts';
import { secretsInFile } from '../../../src/services/secrets/values.ts';
import { holds } from '../../support/property.ts';

const ENV = `# old key: 9f8a7b6c5d4e3f
export API_KEY="sk-\\"quoted\\" 密钥"
DB_PASSWORD=postgres # for Docker
URL=mysql://app:p4ss!word@db/app
NODE_ENV=development
APP_NAME=my-project
PRIVATE_KEY="-----BEGIN KEY-----\\nfirst+line/one\\nsecond+line/two\\n-----END KEY-----"
`;

function masked(file, ...chunks) {
  const mask = new ValueFilter(new SecretIndex(secretsInFile(file)));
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
  ['DB_PW=hunter', 'DB_PW=hunter\r\n', 'DB_PW=#\r\n'],
  ['U=pg://postgres:postgres@db', 'postgres:postgres@db', 'postgres:#@db'],
  ['DB=bookshop\nPASS=bookshop', 'bookshop PASS=bookshop', 'bookshop PASS=#'],
  ['TOKEN_URL=https://a/9f8a7b6c5d4e3f', 'a/9f8a7b6c5d4e3f', 'a/#'],
  ['PIN=123', 'PIN=123', 'PIN=#'],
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
  const mask = new ValueFilter(new SecretIndex(secretsInFile(ENV)));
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

test.each([
  ['PORT=3000\nDEBUG=true\nNODE_ENV=development\nDB_USER=postgres'],
  ['APP_URL=http://localhost:3000\nUSE_AUTH=false'],
  ['AUTH_TOKEN_HEADER=Authorization', 'Authorization'],
  ['PASSWORD_HASHER=argon2id\nSORT_KEY=created_at', 'argon2id created_at'],
  ['URL=pg://bookshop:bookshop@db', 'src/bookshop/a.py'],
  ['MAILER=TransactionalMailService', 'class TransactionalMailService'],
  ['GOOGLE_APPLICATION_CREDENTIALS=keys/dev.json', 'keys/dev.json'],
  ['dotenv_if_exists'],
])('%#: an ordinary setting garbles nothing', (...[file, output = file]) => {
  expect(masked(file, output)).toBe(output);
});

test('any keys are hidden and all else stays, however the output is cut', () =>
  holds(
    fc.record({
      keys: fc.array(fc.stringMatching(/^[A-F\d]{8,30}[+/é密!]?$/), {
        minLength: 1,
      }),
      filler: fc.array(fc.stringMatching(/^[ g-z\r\n:=中]{1,20}$/), {
        minLength: 1,
      }),
      sizes: fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 }),
    }),
    ({ keys, filler, sizes }) => {
      const file = keys.map((key, at) => `K${at}_TOKEN=${key}`).join('\n');
      const around = (values) =>
        values.map((one, at) => one + filler[at % filler.length]).join('');
      const bytes = Buffer.from(around(keys));
      const chunks = [];
      for (let at = 0; at < bytes.length; at += chunks.at(-1).length)
        chunks.push(
          bytes.subarray(at, at + sizes[chunks.length % sizes.length]),
        );
      expect(masked(file, ...chunks)).toBe(around(keys.map(() => '#')));
    },
  ));
