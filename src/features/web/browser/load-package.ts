import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { compileFunction } from 'node:vm';

const SCOPE = ['exports', 'require', 'module', '__filename', '__dirname'];

/**
 * Loads a CommonJS package past Bun's transpiler, which would leave its cache
 * in the home folder. Only a launcher can switch that off, before the start.
 */
export function loadPackage(entry: string): unknown {
  const modules = new Map<string, { exports: unknown }>();

  function load(file: string): unknown {
    const known = modules.get(file);
    if (known) return known.exports;
    const module = { exports: {} };
    modules.set(file, module);
    const native = createRequire(file);
    const require = (name: string): unknown => {
      const path = native.resolve(name);
      return path.endsWith('.js') ? load(path) : native(name);
    };
    const run = compileFunction(readFileSync(file, 'utf8'), SCOPE, {
      filename: file,
    });
    run(
      module.exports,
      Object.assign(require, {
        resolve: (name: string) => native.resolve(name),
      }),
      module,
      file,
      dirname(file),
    );
    return module.exports;
  }

  return load(entry);
}
