// node drive.mjs PATH_TO_MINICODE PROMPT
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const [program, prompt] = process.argv.slice(2);
const args = ['-p', '--output-format', 'stream-json', '--', prompt];
const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'inherit'] });

for await (const line of createInterface({ input: child.stdout })) {
  const event = JSON.parse(line);
  if (event.type === 'tool') console.error(`[${event.name} ${event.title}]`);
  if (event.type === 'result') {
    console.log(event.result);
    process.exitCode = event.ok ? 0 : 1;
  }
}
