import type { Prompt } from '@modelcontextprotocol/client';
import type { SlashCommand } from '../../agent/slash.ts';
import type { McpServer } from '../../services/mcp/server.ts';
import { promptParts } from './content.ts';
import { claimName } from './names.ts';

export function commandsOf(
  server: McpServer,
  taken: Set<string>,
): SlashCommand[] {
  return server.offer.prompts.map((prompt) => {
    const name = claimName(server.name, prompt.name, taken);
    const wanted = prompt.arguments ?? [];
    const usage = wanted
      .map((one) => (one.required ? `<${one.name}>` : `[${one.name}]`))
      .join(' ');
    return {
      name,
      usage,
      description: prompt.description ?? `a prompt of ${server.name}`,
      async run(line, { cwd }) {
        const args = argumentsOf(prompt, line);
        if (wanted.some((one) => one.required && !args[one.name]))
          throw new Error(`Usage: /${name} ${usage}`);
        const filled = await server.use(cwd, (client) =>
          client.getPrompt(prompt.name, args),
        );
        const texts = promptParts(filled).map((part) =>
          part.type === 'text' ? part.text : '(an image)',
        );
        return { prompt: texts.join('\n\n') };
      },
    };
  });
}

/** A word or a quoted phrase each, in order; the last takes the rest of the line. */
function argumentsOf(
  { arguments: wanted = [] }: Prompt,
  line: string,
): Record<string, string> {
  const words = [...line.matchAll(/"([^"]*)"|\S+/g)];
  return Object.fromEntries(
    wanted.flatMap(({ name }, index) => {
      const word = words[index];
      if (!word) return [];
      const takesRest =
        index === wanted.length - 1 && words.length > wanted.length;
      return [
        [name, takesRest ? line.slice(word.index) : (word[1] ?? word[0])],
      ];
    }),
  );
}
