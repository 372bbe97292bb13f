import { expect, test } from 'bun:test';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { marked } from 'marked';
import { ROOT } from '../scripts/root.ts';
import { parseJson } from '../src/services/config/json-file.ts';
import { policySchema } from '../src/services/config/policy-schema.ts';
import { settingsSchema } from '../src/services/config/schema.ts';
import { checkServer } from '../src/services/mcp/entries.ts';
import { parseWorkflow } from '../src/services/workflow/files.ts';

const PAGES = ['*.md', '{docs,skills,plugins}/**/*.md'].flatMap((pattern) => [
  ...new Bun.Glob(pattern).scanSync(ROOT),
]);
/** An editor's settings, and minicode's output. */
const NOT_SETTINGS = /"(agent_servers|stop_reason)"/;

function tokensOf(page, type) {
  const found = [];
  marked.walkTokens(
    marked.lexer(readFileSync(resolve(ROOT, page), 'utf8')),
    (token) => {
      if (type.test(token.type)) found.push({ ...token, page });
    },
  );
  return found;
}

const anchorOf = ({ text }) =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, '')
    .replaceAll(' ', '-');

function resolves({ page, href }) {
  const [file, anchor] = decodeURI(href).split('#');
  const target = join(ROOT, file ? join(dirname(page), file) : page);
  if (!existsSync(target)) return false;
  return (
    !anchor ||
    tokensOf(target, /heading/)
      .map(anchorOf)
      .includes(anchor)
  );
}

function examples(language) {
  const found = PAGES.flatMap((page) => tokensOf(page, /^code$/)).filter(
    ({ lang }) => language.test(lang),
  );
  expect(found).not.toBeEmpty();
  return found;
}

test('relative links lead to a file, and to a heading in it', () => {
  const links = PAGES.flatMap((page) =>
    tokensOf(page, /^(link|image)$/),
  ).filter(({ href }) => !URL.canParse(href));
  expect(links).not.toBeEmpty();
  expect(
    links
      .filter((link) => !resolves(link))
      .map(({ page, href }) => `${page}: ${href}`),
  ).toEqual([]);
});

test('examples of settings and policies are valid', () => {
  for (const { page, text } of examples(/^jsonc?$/)) {
    if (NOT_SETTINGS.test(text)) continue;
    const schema = text.includes('"endpoints"') ? policySchema : settingsSchema;
    const { mcpServers = {} } = parseJson(text, page, schema);
    Object.values(mcpServers).forEach(checkServer);
  }
});

test('examples of workflows are valid', () => {
  for (const { page, text } of examples(/^ya?ml$/))
    expect(parseWorkflow(text, page).steps).not.toBeEmpty();
});
