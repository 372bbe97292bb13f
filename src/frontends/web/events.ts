export interface ServerEvent {
  id?: string;
  data?: string;
}

/** Reads server-sent events as minicode writes them: LF ends, one line of data. */
export async function* eventsOf(
  body: NonNullable<Response['body']>,
): AsyncGenerator<ServerEvent> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (;;) {
    const { done, value } = await reader.read();
    if (done) return;
    const blocks = (rest + value).split('\n\n');
    rest = blocks.pop() ?? '';
    yield* blocks.map((block) => ({
      id: /(?:^|\n)id: ?([^\n]*)/.exec(block)?.[1],
      data: /(?:^|\n)data: ?([^\n]*)/.exec(block)?.[1],
    }));
  }
}
