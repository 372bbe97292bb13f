import { defineExtension, defineTool, z } from 'minicode';

export default defineExtension({
  name: 'units',
  tools: [
    defineTool({
      name: 'Celsius',
      description: 'Converts degrees Fahrenheit to Celsius',
      input: z.object({ fahrenheit: z.number() }),
      // It touches nothing, so it runs without asking.
      accesses: () => [],
      run: ({ fahrenheit }) => `${((fahrenheit - 32) * 5) / 9} °C`,
    }),
  ],
  commands: [
    {
      name: 'metric',
      usage: 'FILE',
      description: 'convert a file to metric units',
      run: (file) => ({ prompt: `Convert ${file} to metric units.` }),
    },
  ],
  promptSection: () => 'Give measurements in metric units.',
  beforeTool: ({ name, input }) =>
    name === 'Write' && /\d ?°F/.test(String(input.content))
      ? { deny: 'this project uses Celsius' }
      : undefined,
});
