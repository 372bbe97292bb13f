import { join } from 'node:path';
import { ROOT } from '../../scripts/root.ts';

export function official(name, ...args) {
  const script = join(
    ROOT,
    `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`,
  );
  return { command: process.execPath, args: [script, ...args] };
}

export function odd(...args) {
  return {
    command: process.execPath,
    args: [join(import.meta.dir, 'mcp-server.ts'), ...args],
  };
}

export const modern = {
  command: process.execPath,
  args: [join(import.meta.dir, 'mcp-modern-server.ts')],
};
