/**
 * Lets the model understand code, through parsers, language servers and formatters.
 *
 * - outline.ts is the Outline tool, which needs nothing installed.
 * - lsp-tool.ts is the LSP tool, and rename.ts its one operation that writes.
 * - code-tools.ts holds each project's servers and formatters, and follows the
 *   changes that calls make. It has format.ts format the changed files, and
 *   error-reports.ts tell the model of new errors.
 */
import type { Extension } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import { defineTool } from '../../agent/tool.ts';
import type { Host } from '../../platform/host.ts';
import { resolvePath } from '../../platform/paths.ts';
import type { ProjectIndex } from '../../services/code/project-index.ts';
import type { Config } from '../../services/config/index.ts';
import type { CodeTools } from './code-tools.ts';
import { lspInput, outlineInput } from './inputs.ts';

/** Until a file changes or a tool is called, no other module of this feature loads. */
export function createCodeExtension(host: Host, config: Config): Extension {
  const indexes = new WeakMap<Session, ProjectIndex>();
  let loading: Promise<CodeTools> | undefined;
  const load = (): Promise<CodeTools> => {
    loading ??= import('./code-tools.ts').then(
      ({ CodeTools }) => new CodeTools(host, config),
    );
    return loading;
  };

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

  const lsp = defineTool({
    name: 'LSP',
    description:
      "Ask a language server for a symbol's definition, references or type (hover), or for a file's errors (diagnostics). rename changes a symbol in all files at once.",
    deferred: 'definition, references, type or rename of a symbol',
    input: lspInput,
    title: ({ operation, symbol, new_name, file_path }) =>
      [operation, symbol, new_name && `to ${new_name}`, 'in', file_path]
        .filter(Boolean)
        .join(' '),
    accesses: async (input, context) =>
      (await load()).lsp.accesses(input, context),
    preview: async (input) => (await load()).lsp.preview(input),
    run: async (input, context) => (await load()).lsp.run(input, context),
  });

  return {
    name: 'code',
    tools: [outline, lsp],
    hidesTool: (name) =>
      name === 'LSP' && config.get((all) => all.lsp) === false,
    commands: [
      {
        name: 'lsp',
        usage: '[restart]',
        description: 'show the language servers',
        chinese: '显示语言服务器',
        run: async (args, session) => (await load()).command(args, session),
      },
    ],
    async beforeChange(changes, session) {
      if (changes.some(({ kind }) => kind === 'write'))
        await (await load()).remember(changes, session);
    },
    afterChange: async (changes, session) =>
      (await loading)?.remember(changes, session),
    afterTool: async (call, result, session) =>
      (await (result.changed ? load() : loading))?.afterTool(
        call,
        result,
        session,
      ),
    afterStep: async (session) => (await loading)?.afterStep(session),
    beforeStop: async (session) => (await loading)?.beforeStop(session),
    onTurnEnd: async (session) => (await loading)?.endTurn(session),
    onSessionEnd: async (session) => (await loading)?.endSession(session),
    dispose: async () => (await loading)?.close(),
  };
}
