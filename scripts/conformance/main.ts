// Runs the official MCP conformance suite; arguments choose the scenarios.
import { ROOT } from '../root.ts';

const REVISIONS = ['2025-11-25', '2026-07-28'];

const chosen = process.argv.slice(2);
const runs =
  chosen.length > 0
    ? [chosen]
    : REVISIONS.map((revision) => ['--requirements', revision]);
for (const options of runs) {
  const suite = Bun.spawn(
    [
      process.execPath,
      'node_modules/@modelcontextprotocol/conformance/dist/index.js',
      'client',
      '--command',
      `"${process.execPath}" scripts/conformance/client.ts`,
      // All scenarios start at once, which is slow on few cores.
      '--timeout',
      '90000',
      ...options,
    ],
    { cwd: ROOT, stdio: ['ignore', 'inherit', 'inherit'] },
  );
  const code = await suite.exited;
  process.exitCode ||= code;
}
