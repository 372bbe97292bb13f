import { Agent } from 'minicode';

await using agent = new Agent({
  name: 'Ada',
  approve: ({ title, preview = '' }) =>
    prompt(`${preview}\n${title}? [y/N]`) === 'y',
});

for (let line = prompt('>'); line; line = prompt('\n>')) {
  for await (const event of agent.stream(line)) {
    if (event.type === 'delta' && event.delta.kind === 'text')
      process.stdout.write(event.delta.text);
    if (event.type === 'tool') console.log(`[${event.name} ${event.title}]`);
    if (event.type === 'notice') console.error(`\n${event.text}`);
    if (event.type === 'result' && event.error) console.error(event.error);
  }
}
