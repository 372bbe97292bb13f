/** `--input-format stream-json`: a line of JSON on stdin for each prompt, as Claude Code takes them. */
import * as z from 'zod';
import { messageOf } from '../../platform/errors.ts';
import { parseJson } from '../../protocol/json.ts';
import type { ContentPart } from '../../protocol/message.ts';
import { printJson } from './output.ts';
import { MAX_INPUT_BYTES } from './stdin.ts';

export type StreamedInput =
  { text: string; attached?: ContentPart[] } | { error: string };

const blockSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({
    type: z.literal('image'),
    source: z.object({ type: z.literal('base64'), data: z.string() }),
  }),
]);
const lineSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('user'),
    message: z.object({ content: z.union([z.string(), z.array(blockSchema)]) }),
  }),
  z.object({
    type: z.literal('control_request'),
    request_id: z.string(),
    request: z.object({ subtype: z.string() }),
  }),
]);
const FORM = '{"type":"user","message":{"role":"user","content":"…"}}';
const LINE_FEED = 10;

/**
 * Reads on while a turn runs, so that a request to interrupt is heard.
 * `interrupt` is told how many inputs came before the request.
 */
export function streamedInputs(
  interrupt: (inputs: number) => void,
): ReadableStream<StreamedInput> {
  let isCancelled = false;
  return new ReadableStream({
    cancel() {
      isCancelled = true;
    },
    start(queue) {
      const readAll = async (): Promise<void> => {
        let [number, inputs] = [0, 0];
        for await (const line of linesOfStdin()) {
          number++;
          const input = await inputOf(line, () => interrupt(inputs)).catch(
            (error) => ({
              error: `Line ${number} of stdin: ${messageOf(error)}`,
            }),
          );
          if (isCancelled) return;
          if (!input) continue;
          inputs++;
          queue.enqueue(input);
        }
      };
      void readAll()
        .catch(
          (error) => isCancelled || queue.enqueue({ error: messageOf(error) }),
        )
        .then(() => isCancelled || queue.close());
    },
  });
}

async function inputOf(
  line: string,
  interrupt: () => void,
): Promise<StreamedInput | undefined> {
  if (!line) return undefined;
  const { data } = lineSchema.safeParse(parseJson(line));
  if (!data) throw new Error(`expected ${FORM}, with text or images.`);
  if (data.type === 'control_request') {
    const { request_id, request } = data;
    const isKnown = request.subtype === 'interrupt';
    if (isKnown) interrupt();
    const outcome = isKnown
      ? { subtype: 'success' }
      : { subtype: 'error', error: 'Only "interrupt" is supported.' };
    printJson({
      type: 'control_response',
      response: { request_id, ...outcome },
    });
    return undefined;
  }
  const { content } = data.message;
  const blocks =
    typeof content === 'string'
      ? [{ type: 'text', text: content } as const]
      : content;
  const text = blocks
    .flatMap((one) => (one.type === 'text' ? one.text : []))
    .join('\n\n');
  const attached: ContentPart[] = [];
  for (const one of blocks) {
    if (one.type !== 'image') continue;
    const { decodeImage } = await import('../../services/documents/image.ts');
    attached.push(
      (await decodeImage(Buffer.from(one.source.data, 'base64'), 'The image'))
        .part,
    );
  }
  if (!text.trim() && attached.length === 0) throw new Error('it is empty.');
  return { text, attached };
}

async function* linesOfStdin(): AsyncGenerator<string> {
  let held: Uint8Array[] = [];
  let size = 0;
  const take = (): string => {
    const line = Buffer.concat(held).toString().trim();
    held = [];
    size = 0;
    return line;
  };
  for await (let chunk of Bun.stdin.stream()) {
    while (chunk.length > 0) {
      const end = chunk.indexOf(LINE_FEED) + 1;
      const piece = chunk.subarray(0, end || chunk.length);
      chunk = chunk.subarray(piece.length);
      held.push(piece);
      size += piece.length;
      if (size > MAX_INPUT_BYTES)
        throw new Error('A line on stdin is over the limit of 16 MiB.');
      if (end) yield take();
    }
  }
  yield take();
}
