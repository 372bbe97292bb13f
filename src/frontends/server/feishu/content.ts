import * as z from 'zod';
import { parseJson } from '../../../protocol/json.ts';
import { codeBlock } from '../../../protocol/words.ts';

const element = z.object({
  tag: z.string(),
  text: z.string().default(''),
  href: z.string().optional(),
  language: z.string().default(''),
  user_name: z.string().optional(),
});
const postSchema = z.object({
  title: z.string().nullish(),
  content: z.array(z.array(element)),
});
const textSchema = z.object({ text: z.string() });

/**
 * Feishu sends a message with a code block, a list or any styling as a `post`.
 * Nothing for one with a picture or a file, whose words alone would mislead.
 */
export function textOfMessage(
  type: string,
  content: string,
): string | undefined {
  const body = parseJson(content);
  if (type === 'text') return textSchema.safeParse(body).data?.text.trim();
  const post = type === 'post' && postSchema.safeParse(body).data;
  if (!post) return undefined;
  if (post.content.flat().some(({ tag }) => tag === 'img' || tag === 'media'))
    return undefined;
  const lines = post.content.map((line) => line.map(textOfElement).join(''));
  return [post.title ?? '', ...lines].join('\n').trim();
}

function textOfElement(one: z.infer<typeof element>): string {
  const { tag, text, href, language } = one;
  if (tag === 'code_block')
    return codeBlock(text.replace(/\n$/, ''), language.toLowerCase());
  if (tag === 'a' && href && href !== text) return `${text} (${href})`;
  if (tag === 'at') return `@${one.user_name ?? ''}`;
  return tag === 'hr' ? '---' : text;
}
