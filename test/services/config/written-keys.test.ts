import { expect, test } from 'bun:test';
import {
  keysIn,
  sealKeysIn,
} from '../../../src/services/config/written-keys.ts';

const server = (fields) => JSON.stringify({ mcpServers: { a: fields } });
const seal = (json) => sealKeysIn(json, () => 'sealed:v1:x');

test.each([
  '// mine\r\n{ "API_KEY": "KEY", /* too */ }',
  '{"providers":{"a":{"base_url":"https://me:KEY@a.example/v1?v=1&key=KEY"}}}',
  server({ url: 'https://a.example/mcp?apiKey=KEY&profile=b' }),
  server({ headers: { Authorization: 'KEY' }, oauth: { clientSecret: 'KEY' } }),
  server({ env: { TOKEN: 'KEY', DEBUG: '1' } }),
  server({ args: ['-y', '--api-key', 'KEY', 'next', '--token=KEY'] }),
  server({ args: ['-e', 'GH_TOKEN=KEY', '--header', 'Authorization: KEY'] }),
  server({ args: ['postgresql://me:KEY@db/app'] }),
])('a key is sealed where it stands, once: %s', (json) => {
  const sealed = seal(json);
  expect(sealed).toBe(json.replace(/(?<!_)KEY/g, 'sealed:v1:x'));
  expect(keysIn(sealed).map((one) => one.sealed)).toEqual(
    keysIn(json).map(() => true),
  );
});

test('a random part of an MCP address is a key', () => {
  const sealed = seal(
    server({ url: `https://a.example/s/${'1a'.repeat(16)}/mcp` }),
  );
  expect(sealed).toBe(server({ url: 'https://a.example/s/sealed:v1:x/mcp' }));
  expect(keysIn(sealed)).toMatchObject([{ sealed: true }]);
});

test('variables, files and plain addresses are no keys', () => {
  const json = server({
    url: 'https://a.example:8080/mcp?key=$KEY',
    args: [
      '--key-file',
      'a.pem',
      '--max-tokens=9',
      '--token',
      '$T',
      '--no-auth',
      '-v',
      ...'--no-auth /srv --keyspace shop --auth none'.split(' '),
      'https://a.example/b/mcp-server-for-k8s-and-others?keyword=c',
    ],
    env: {
      TOKENIZERS_PARALLELISM: 'false',
      MAX_TOKENS: '4096',
      GIT_AUTHOR_NAME: 'Ann',
      GOOGLE_APPLICATION_CREDENTIALS: '/a/b.json',
      TOKEN: `\${input:token}`,
    },
    apiKey: `\${MY_LONG_KEY}`,
  });
  expect(keysIn(json)).toEqual([]);
  expect(keysIn('{"apiKey":"","apiKeyEnv":"A","keyFile":"a.pem"}')).toEqual([]);
});
