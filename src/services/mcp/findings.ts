/** What becomes of each configured MCP server, for `minicode doctor`. None is started. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findFile } from '../../platform/find-file.ts';
import { findSpelling } from '../../protocol/words.ts';
import { type Finding, findingsOf, untrusted } from '../config/finding.ts';
import type { Config } from '../config/index.ts';
import { readEntries, serversIn } from './entries.ts';
import { findPlaces, projectFiles } from './places.ts';
import { serverSchema } from './server-config.ts';

const UNUSED_BECAUSE: Readonly<Record<string, string>> = {
  alwaysAllow: 'use an allow rule, such as mcp__SERVER__TOOL',
  autoApprove: 'use an allow rule, such as mcp__SERVER__TOOL',
  disabledTools: 'use a deny rule, such as mcp__SERVER__TOOL',
  envFile: 'give its variables in "env"',
  headersHelper: 'give its headers in "headers"',
};
const NOT_READ =
  'this file is not read; add the server with "minicode mcp add"';

export async function mcpFindings(config: Config): Promise<Finding[]> {
  const { entries, problems } = await readEntries(config);
  const findings: Finding[] = [];
  const skip = (
    path: string,
    name: string | undefined,
    detail: string,
  ): void => {
    findings.push({ kind: 'mcp', path, name, taken: false, detail });
  };
  const unexplained = new Set(problems);
  const explain = (path: string, text: string, name?: string): void => {
    for (const problem of unexplained) {
      if (!problem.includes(text)) continue;
      unexplained.delete(problem);
      skip(path, name, problem);
    }
  };
  for (const place of findPlaces(config)) {
    const { path = 'the options' } = place;
    const servers = await serversIn(place).catch(() => undefined);
    if (!servers) explain(path, path);
    else if (Object.keys(servers).length === 0 && !place.servers)
      skip(path, undefined, 'it has no server under "mcpServers"');
    for (const [name, given] of Object.entries(servers ?? {})) {
      const entry = entries.find((one) => one.name === name);
      if (entry && entry.place.path !== place.path)
        skip(path, name, `${entry.place.path} has the same name`);
      else if (entry?.enabled === false) skip(path, name, 'it is disabled');
      else {
        if (entry)
          findings.push(...findingsOf('mcp', path, name, unusedKeys(given)));
        explain(
          path,
          `MCP server "${name}"`,
          entry ? `${name}: its variables` : name,
        );
      }
    }
  }
  for (const problem of unexplained) skip('', undefined, problem);
  for (const path of config.project.trusted ? [] : projectFiles(config))
    skip(path, undefined, untrusted(config.project.root));
  for (const [path, name] of await othersServers(config)) {
    if (!entries.some((one) => one.name === name)) skip(path, name, NOT_READ);
  }
  return findings;
}

function unusedKeys(given: unknown): Record<string, string> {
  const { shape } = serverSchema;
  const unknown = (object: unknown, known: string[]): string[] =>
    Object.keys(object ?? {}).filter((key) => !findSpelling(known, key));
  const keys = [
    ...unknown(given, [...Object.keys(shape), 'description']),
    ...unknown(
      (given as { oauth?: object }).oauth,
      Object.keys(shape.oauth.unwrap().shape),
    ).map((key) => `oauth.${key}`),
  ];
  return Object.fromEntries(
    keys.map((key) => [
      key,
      (Object.hasOwn(UNUSED_BECAUSE, key) && UNUSED_BECAUSE[key]) ||
        'minicode has no such key',
    ]),
  );
}

/** The files and names of servers that only other programs start. */
async function othersServers({
  env,
  folders,
  project,
}: Config): Promise<[string, string][]> {
  const personal = env.CLAUDE_CONFIG_DIR || folders.home;
  const paths = [
    // `claude mcp add` writes here by default.
    personal && join(personal, '.claude.json'),
    findFile(project.root, '.cursor', 'mcp.json'),
    findFile(project.root, '.vscode', 'mcp.json'),
  ].filter((path): path is string => !!path && existsSync(path));
  const found = paths.map(async (path) => {
    const file = await Bun.file(path)
      .text()
      .then((text) => Bun.JSONC.parse(text) as ServerFile | null)
      .catch(() => null);
    const names = Object.keys({
      ...file?.servers,
      ...file?.mcpServers,
      ...file?.projects?.[project.root]?.mcpServers,
    });
    return names.map((name): [string, string] => [path, name]);
  });
  return (await Promise.all(found)).flat();
}

interface ServerFile {
  servers?: object;
  mcpServers?: object;
  projects?: Record<string, ServerFile>;
}
