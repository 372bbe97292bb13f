/** Inputs at ten times the usual size. Each is written into a HOME. */
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../root.ts';

const LINE = `${'A request was served in the usual way.'.padEnd(99)}\n`;
const LINES_A_MEGABYTE = 1_000_000 / LINE.length;
export const NEEDLE = 'The needle.';

/** 500,000 files, and `needle.md` in the last of their folders. */
export function writeTree(home: string): void {
  let dir = '';
  for (let folder = 0; folder < 5000; folder++) {
    dir = join(home, 'project', `part-${folder % 50}`, `unit-${folder}`);
    mkdirSync(dir, { recursive: true });
    for (let file = 0; file < 100; file++) {
      writeFileSync(join(dir, `${file}.txt`), LINE);
    }
  }
  writeFileSync(join(dir, 'needle.md'), NEEDLE);
}

/** `large.log`, with 10,000 lines a megabyte and the needle after them. */
export function writeLog(home: string, megabytes: number): void {
  mkdirSync(join(home, 'project'), { recursive: true });
  const path = join(home, 'project', 'large.log');
  const megabyte = Buffer.from(LINE.repeat(LINES_A_MEGABYTE));
  writeFileSync(path, '');
  for (let done = 0; done < megabytes; done++) appendFileSync(path, megabyte);
  appendFileSync(path, `${NEEDLE}\n`);
}

/** `skill-0` to `skill-199`, of 5 kB each. */
export function writeSkills(home: string): void {
  for (let index = 0; index < 200; index++) {
    const name = `skill-${index}`;
    const dir = join(home, 'skills', name);
    const description = `Does job ${index} as the team does it. Use it when the user asks for that job, or for a review of one.`;
    mkdirSync(dir, { recursive: true });
    writeFileSync(
      join(dir, 'SKILL.md'),
      `---\nname: ${name}\ndescription: ${description}\n---\n${NEEDLE}\n${LINE.repeat(50)}`,
    );
  }
}

/** Configures the server `many`, which has `tool_0` to `tool_499`. */
export function writeMcpConfig(home: string): void {
  const script = join(ROOT, 'test', 'support', 'mcp-server.ts');
  const many = { command: process.execPath, args: [script, 'plain', '500'] };
  mkdirSync(home, { recursive: true });
  writeFileSync(
    join(home, 'config.json'),
    JSON.stringify({ mcpServers: { many } }),
  );
}
