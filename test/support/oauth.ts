/** An MCP server at `/mcp` that is its own OAuth server, and takes one token. */
export function oauthServer(validToken) {
  return Bun.serve({
    port: 0,
    hostname: '127.0.0.1',
    async fetch(request) {
      const { pathname, searchParams: query } = new URL(request.url);
      if (pathname === '/register')
        return Response.json({ ...(await request.json()), client_id: 'c' });
      if (pathname === '/authorize')
        return Response.redirect(
          `${query.get('redirect_uri')}?code=1&state=${query.get('state')}`,
        );
      if (pathname === '/token')
        return Response.json({
          access_token: validToken(),
          refresh_token: 'again',
          token_type: 'Bearer',
        });
      if (pathname !== '/mcp' || request.method !== 'POST')
        return new Response('', { status: 404 });
      if (request.headers.get('authorization') !== `Bearer ${validToken()}`)
        return new Response('', { status: 401 });
      const { id } = await request.json();
      if (id === undefined) return new Response('', { status: 202 });
      const serverInfo = { name: 'r', version: '1' };
      return Response.json({
        jsonrpc: '2.0',
        id,
        result: { protocolVersion: '2025-03-26', capabilities: {}, serverInfo },
      });
    },
  });
}
