/** Lets the model understand code. outline.ts is the Outline tool, which needs nothing installed. */
import type { Extension } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import { defineTool } from '../../agent/tool.ts';
import type { Host } from '../../platform/host.ts';
import { resolvePath } from '../../platform/paths.ts';
import type { ProjectIndex } from '../../services/code/project-index.ts';
import type { Config } from '../../services/config/index.ts';
import { outlineInput } from './inputs.ts';

export function createCodeExtension(host: Host, _config?: Config): Extension {
  const indexes = new WeakMap<Session, ProjectIndex>();

  const outline = defineTool({
    name: 'Outline',
    description:
      'List the declarations of a file or folder, with signatures and lines. A large folder gives its most used ones. query finds a symbol by name, or ranks by words.',
    deferred: 'map of a file or folder; finds a symbol {path?, query?}',
    input: outlineInput,
    title: ({ path, query }) => [query, path].filter(Boolean).join(' in '),
    accesses: ({ path = '.' }, { cwd }) => [
      { kind: 'read', path: resolvePath(path, cwd, host.home) },
    ],
    async run({ path = '.', query }, context) {
      const { outline, ProjectIndex } = await import('./outline.ts');
      const index = indexes.getOrInsertComputed(
        context.session.root,
        () => new ProjectIndex(host),
      );
      const whole = resolvePath(path, context.cwd, host.home);
      return outline(whole, query, index, context);
    },
  });

  return { name: 'code', tools: [outline] };
}
