import {
  Client,
  type RequestOptions,
  type Tool,
} from '@modelcontextprotocol/client';
import * as z from 'zod';

const toolSchema = z.looseObject({
  name: z.string().min(1),
  description: z.string().optional().catch(undefined),
  inputSchema: z
    .looseObject({
      properties: z.record(z.string(), z.unknown()).optional().catch(undefined),
      required: z.array(z.string()).optional().catch(undefined),
    })
    .catch({})
    .transform((schema) => ({ ...schema, type: 'object' })),
});
const pageSchema = z.looseObject({
  tools: z.array(z.unknown()),
  nextCursor: z.string().nullish(),
});

/** The SDK's client fails a whole list for one odd tool. This one repairs or skips that tool. */
export class LenientClient extends Client {
  onSkipped?(problem: string): void;

  // The SDK's overloads cannot be restated, and this only passes them on.
  override request = (async (
    request: { method: string },
    ...rest: [RequestOptions?]
  ) => {
    if (request.method !== 'tools/list')
      return Reflect.apply(super.request, this, [request, ...rest]);
    const page = await super.request(request, pageSchema, rest[0]);
    const tools = page.tools.flatMap((given) => {
      const { data } = toolSchema.safeParse(given);
      if (!data) this.onSkipped?.('Skipped a tool that has no name.');
      return (data as Tool | undefined) ?? [];
    });
    return { ...page, tools, nextCursor: page.nextCursor || undefined };
  }) as Client['request'];
}
