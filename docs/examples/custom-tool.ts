import { Agent, defineTool, z } from 'minicode';

const stock = defineTool({
  name: 'Stock',
  description: 'How many of an item are in the warehouse',
  input: z.object({ item: z.string() }),
  run: ({ item }) => ({ item, count: item === 'bolt' ? 42 : 0 }),
});

const agent = new Agent({ tools: [stock], builtinTools: [] });
const { ok, result, error } = await agent.generate('How many bolts are left?');
console.log(ok ? result : error);
await agent.close();
