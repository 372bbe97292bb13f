// Runs the official MCP conformance suite; arguments choose the scenarios.
import { ROOT } from '../root.ts';

const chosen = process.argv.slice(2);
const suite = Bun.spawn(
  [
    process.execPath,
    'node_modules/@modelcontextprotocol/conformance/dist/index.js',
    'client',
    '--command',
    `"${process.execPath}" scripts/conformance/client.ts`,
    ...(chosen.length > 0 ? chosen : ['--suite', 'all']),
  ],
  { cwd: ROOT, stdio: ['ignore', 'inherit', 'inherit'] },
);
process.exitCode = await suite.exited;
