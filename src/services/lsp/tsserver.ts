/**
 * TypeScript before version 7 ships `tsserver`, which has a protocol of its
 * own. Most projects have it and no language server, so this translates the
 * few messages that minicode sends.
 */
import { PassThrough } from 'node:stream';
import { StreamMessageReader } from 'vscode-jsonrpc/node';
import type {
  Diagnostic,
  Position,
  Range,
  TextEdit,
} from 'vscode-languageserver-protocol';
import type { LspConnection, StartServer } from './connection.ts';
import { pathOf, uriOf } from './positions.ts';

type Send = <T>(command: string, args: object) => Promise<T>;

interface Span {
  start: { line: number; offset: number };
  end: { line: number; offset: number };
}

interface Params {
  textDocument: { uri: string; text: string };
  contentChanges?: [{ text: string }];
  position: Position;
  newName: string;
  arguments: [command: string, args: object];
}

interface Response {
  request_seq?: number;
  success?: boolean;
  message?: string;
  body?: unknown;
}

export function connectTsserver(start: StartServer): LspConnection {
  const input = new PassThrough();
  const process = start((chunk) => input.write(chunk));
  const waiting = new Map<number | undefined, (response: Response) => void>();
  const reader = new StreamMessageReader(input);
  let seq = 0;
  reader.partialMessageTimeout = 0;
  reader.onError(() => process.fail("does not speak tsserver's protocol"));
  reader.listen((message) => {
    const response = message as Response;
    process.received(true);
    waiting.get(response.request_seq)?.(response);
    waiting.delete(response.request_seq);
  });
  const post = (command: string, args: object): void => {
    const request = { seq: ++seq, type: 'request', command, arguments: args };
    process.write(Buffer.from(`${JSON.stringify(request)}\n`));
  };
  const send: Send = async (command, args) => {
    post(command, args);
    const { success, message, body } = await process.watch(
      new Promise<Response>((resolve) => waiting.set(seq, resolve)),
    );
    if (!success && message !== 'No content available.')
      throw new Error(message?.split('\n')[0]);
    return body as never;
  };
  return {
    process,
    request: (method, params) =>
      translate(method, params as Params, send) as never,
    notify(method, params) {
      const { textDocument, contentChanges } = params as Params;
      if (!method.startsWith('textDocument/')) return;
      const file = pathOf(textDocument.uri);
      const fileContent = contentChanges?.[0].text ?? textDocument.text;
      if (method.endsWith('didClose')) post('close', { file });
      else post('updateOpen', { openFiles: [{ file, fileContent }] });
    },
  };
}

async function translate(
  method: string,
  params: Params,
  send: Send,
): Promise<unknown> {
  if (method === 'initialize') {
    const preferences = { providePrefixAndSuffixTextForRename: true };
    await send('configure', { preferences });
    return { capabilities: {} };
  }
  if (method === 'workspace/executeCommand')
    return { body: await send(...params.arguments) };
  const at = {
    file: pathOf(params.textDocument.uri),
    line: params.position.line + 1,
    offset: params.position.character + 1,
  };
  type Place = Span & { file: string };
  const locationsOf = (places: Place[] = []): unknown[] =>
    places.map((one) => ({ uri: uriOf(one.file), range: rangeOf(one) }));
  if (method === 'textDocument/definition')
    return locationsOf(await send('definition', at));
  if (method === 'textDocument/references')
    return locationsOf(
      (await send<{ refs?: Place[] }>('references', at))?.refs,
    );
  if (method === 'textDocument/hover') {
    const info = await send<Record<string, string> | undefined>(
      'quickinfo',
      at,
    );
    return info && { contents: [info.displayString, info.documentation] };
  }
  const { info, locs } = await send<{
    info: { canRename: boolean; localizedErrorMessage?: string };
    locs: {
      file: string;
      locs: (Span & { prefixText?: string; suffixText?: string })[];
    }[];
  }>('rename', at);
  if (!info.canRename) throw new Error(info.localizedErrorMessage);
  const changes = locs.map(({ file, locs }): [string, TextEdit[]] => [
    uriOf(file),
    locs.map(({ prefixText = '', suffixText = '', ...span }) => ({
      range: rangeOf(span),
      newText: prefixText + params.newName + suffixText,
    })),
  ]);
  return { changes: Object.fromEntries(changes) };
}

/** Asks for a file's errors, which the Language Server Protocol would only push, late and with no version. */
export async function tsserverErrors(
  { request }: LspConnection,
  file: string,
): Promise<Diagnostic[]> {
  type Found = Span & { text: string; category: string };
  const found: Found[] = [];
  for (const command of [
    'syntacticDiagnosticsSync',
    'semanticDiagnosticsSync',
  ]) {
    const { body = [] } = await request<{ body?: Found[] }>(
      'workspace/executeCommand',
      {
        command: 'typescript.tsserverRequest',
        arguments: [command, { file }],
      },
    );
    found.push(...body);
  }
  return found
    .filter(({ category }) => category === 'error')
    .map((one) => ({ range: rangeOf(one), message: one.text }));
}

function rangeOf({ start, end }: Span): Range {
  return {
    start: { line: start.line - 1, character: start.offset - 1 },
    end: { line: end.line - 1, character: end.offset - 1 },
  };
}
