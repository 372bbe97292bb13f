/** Run in a network of its own: browses a small site, and prints what happened. */
import { readdirSync, readFileSync } from 'node:fs';
import { call, machine } from './minicode.ts';
import { tempDir } from './temp.ts';

const DENIED = 'http://127.0.0.2:8000';
const HOME_PAGE = `<h1 id="out"></h1><img src="${DENIED}/picture"><img src="/away"><iframe src="${DENIED}/frame"></iframe>
<form method="post" action="/greet"><input name="who" aria-label="Name"></form>
<button onclick="out.textContent = 'clicked'">Go</button><a href="/away">Leave</a><p id="live"></p>
<script>out.textContent = 'by' + ' script'; console.error('oops');
new WebSocket('ws://127.0.0.1:8000/live').onmessage = ({ data }) => { live.textContent = data };
new WebSocket('ws://127.0.0.2:8000/live'); missing()</script>`;

const hosts = new Set();
using _site = Bun.serve({
  port: 8000,
  websocket: { open: (socket) => void socket.send('pushed'), message() {} },
  async fetch(request, server) {
    const { pathname, hostname } = new URL(request.url);
    hosts.add(hostname);
    if (server.upgrade(request)) return;
    if (pathname === '/away') return Response.redirect(DENIED);
    const page =
      pathname === '/greet'
        ? `${await request.text()} ${request.headers.get('cookie')}`
        : HOME_PAGE;
    return new Response(page, {
      headers: { 'content-type': 'text/html', 'set-cookie': 'seen=1' },
    });
  },
});
const temp = tempDir();
const step = (...actions) => call('WebBrowser', { actions });
using box = machine({
  env: { TMPDIR: temp },
  config: {
    permissions: {
      allow: ['WebFetch(domain:127.0.0.1)'],
      deny: ['WebFetch(domain:127.0.0.2)'],
    },
  },
  script: [
    call('WebBrowser', {
      url: 'http://127.0.0.1:8000/',
      actions: [{ action: 'wait', selector: 'text=pushed' }],
    }),
    step({ action: 'click', selector: 'text=Go' }, { action: 'screenshot' }),
    step({ action: 'click', selector: 'text=Leave' }),
    step({ action: 'type', selector: 'input', text: 'Ada', submit: true }),
    'done',
  ],
});
const { json } = await box.prompt('browse');
const { messages } = box.server.requests.at(-1).body;
const running = readdirSync('/proc').filter((id) => {
  try {
    return readFileSync(`/proc/${id}/cmdline`, 'utf8').includes(temp);
  } catch {
    return false;
  }
});
console.log(
  JSON.stringify({
    results: messages
      .filter(({ role }) => role === 'tool')
      .map(({ content }) => content),
    sawImage: JSON.stringify(messages).includes('data:image/png;base64,iVBOR'),
    denied: json.denied.length,
    hosts: [...hosts],
    left: [...readdirSync(temp), ...readdirSync(box.home), ...running],
  }),
);
