// A language server for `.toy` files that pushes its errors, and misbehaves as
// its argument says. `def NAME` declares a name, and `use NAME` needs one.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import {
  createMessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
} from 'vscode-jsonrpc/node';

const [mode] = process.argv.slice(2);
const open = new Map();
const rpc = createMessageConnection(
  new StreamMessageReader(process.stdin),
  new StreamMessageWriter(process.stdout),
);
const never = () => new Promise(() => {});

function allTexts() {
  const saved = readdirSync('.')
    .filter((name) => name.endsWith('.toy'))
    .map((name) => [pathToFileURL(name).href, readFileSync(name, 'utf8')]);
  return new Map([...saved, ...[...open].map(([uri, one]) => [uri, one.text])]);
}

const wordsIn = (text) =>
  text.split(/\r?\n/).flatMap((words, line) => {
    const [, verb, name] = /^(def|use) (\S+)/.exec(words) ?? [];
    const at = (character) => ({ line, character });
    return name
      ? { verb, name, range: { start: at(4), end: at(4 + name.length) } }
      : [];
  });

async function check({ textDocument, contentChanges }) {
  const { uri, version, text = contentChanges[0].text } = textDocument;
  open.set(uri, { text });
  if (mode === 'crash') {
    console.error('Error: out of cheese');
    process.exit(3);
  }
  if (mode === 'hang') for (;;);
  while (mode === 'flood')
    await rpc.sendNotification('window/logMessage', {
      type: 3,
      message: 'x'.repeat(1e6),
    });
  if (mode === 'babble') return void process.stdout.write('Hello.\r\n\r\n');
  while (mode === 'slow' && !existsSync('go')) await Bun.sleep(10);
  const declared = [...allTexts().values()]
    .flatMap(wordsIn)
    .filter(({ verb }) => verb === 'def');
  const diagnostics = wordsIn(text)
    .filter(({ name }) => !declared.some((one) => one.name === name))
    .map(({ name, range }) => ({
      range,
      severity: 1,
      message: `${name} is unknown`,
    }));
  if (mode === 'escape') {
    const wrote = await Promise.try(() => writeFileSync('escaped', '')).then(
      () => 'could',
      () => 'could not',
    );
    for (const one of diagnostics) one.message += `, and it ${wrote} write`;
  }
  await rpc.sendNotification('textDocument/publishDiagnostics', {
    uri,
    diagnostics,
    ...(mode !== 'unversioned' && { version }),
  });
}

rpc.onRequest('initialize', () =>
  mode === 'mute' ? never() : { capabilities: {} },
);
rpc.onNotification('textDocument/didOpen', check);
rpc.onNotification('textDocument/didChange', check);
rpc.onNotification('textDocument/didClose', ({ textDocument }) =>
  open.delete(textDocument.uri),
);
rpc.listen();
