import * as z from 'zod';

const serverSchema = () =>
  z.strictObject({
    command: z.array(z.string().min(1)).min(1),
    /** With or without the dot, in any letter case. */
    extensions: z
      .array(z.string().regex(/^\.?[\w+-]+$/, 'expected one such as ".py"'))
      .min(1),
    /** The protocol's name for the language, where the extension is not that name. */
    languageId: z.string().min(1).optional(),
    env: z.record(z.string(), z.string()).optional(),
    initializationOptions: z.record(z.string(), z.unknown()).optional(),
    settings: z.record(z.string(), z.unknown()).optional(),
    /** How many seconds of silence mean that the server hangs. */
    timeout: z.number().positive().max(3600).optional(),
  });

export type LspServerSettings = z.infer<ReturnType<typeof serverSchema>>;
export type LspSettings = false | Record<string, LspServerSettings | false>;

/** `false` turns off every language server, or the one that it is given for. */
export function lspSchema(): z.ZodType<LspSettings> {
  return falseOr(z.record(z.string(), falseOr(serverSchema())));
}

/** A union's own message would not say what is wrong inside the other choice. */
function falseOr<T>(schema: z.ZodType<T>): z.ZodType<false | T> {
  return z.union([z.literal(false), schema], {
    error({ errors }) {
      const { path = [], message } = errors?.[1]?.[0] ?? {};
      return [...path.map(String), message].join(': ');
    },
  });
}
