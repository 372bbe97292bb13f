import { expect, spyOn, test } from 'bun:test';
import { RequestFilter } from '../../../src/features/web/browser/request-filter.ts';
import { createHttpClient } from '../../../src/platform/http.ts';
import { agent } from '../../support/agent.ts';

test("a page's part is judged by the address that its name leads to", async () => {
  await using box = await agent({});
  using lookup = spyOn(Bun.dns, 'lookup');
  const check = (address, family) => {
    lookup.mockResolvedValue([{ address, family }]);
    return new RequestFilter(box.session, {}).check(
      new URL('http://parts.example/a.js'),
    );
  };
  await expect(check('127.0.0.1', 4)).rejects.toThrow('local address');
  await expect(check('fd00::1', 6)).rejects.toThrow('local address');
  await expect(check('203.0.113.1', 4)).resolves.toBe('203.0.113.1');
});

test('a request goes to the address that was judged, under its own name', async () => {
  using server = Bun.serve({
    port: 0,
    hostname: '127.0.0.1',
    fetch: ({ url }) => new Response(url),
  });
  const url = `http://parts.invalid:${server.port}/a.js?v=1`;
  const http = createHttpClient({ env: {} });
  const response = await http.fetch(url, { address: '127.0.0.1' });
  expect(await response.text()).toBe(url);
});
