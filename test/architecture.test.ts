import { describe, expect, test } from 'bun:test';
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ROOT } from '../scripts/root.ts';

const LAYERS = [
  'main.ts',
  'frontends',
  'sdk',
  'app',
  'features',
  'agent',
  'services',
  'platform',
  'protocol',
];

/** Caches of what never changes while a process runs. */
const SHARED_CACHES = [
  'src/platform/embedded.ts extracted',
  'src/services/storage/vaults.ts opened',
  'src/services/storage/vaults.ts inClearAtStart',
  'src/services/code/parser.ts loaded',
  'src/frontends/server/assets.ts fromSource',
  'src/frontends/web/language.ts translators',
  'src/frontends/web/chat/attachments.ts inMemory',
];

/** These write to the project, the temp folder, or a place that the user names. */
const OTHER_WRITERS = [
  'frontends/setup/self-test/',
  'platform/',
  'services/bundle/',
  'services/llm/local/program.ts',
  'features/files/change.ts',
  'features/check/edits.ts',
  'features/code/format.ts',
  'features/code/rename.ts',
  'services/code/launcher.ts',
  'features/checkpoints/hard-links.ts',
  'features/checkpoints/restore.ts',
  'features/sessions/export/',
  'app/demo/project.ts',
  'frontends/cli/main.ts',
  'frontends/cli/offer-home.ts',
  'frontends/tui/input/external-editor.ts',
  'frontends/server/workflows/files.ts',
];

const WRITE =
  /import \{[^}]*\b(writeFile|appendFile|mkdir|mkdtemp|rm|rmdir|unlink|rename|cp|copyFile|symlink|link|utimes|chmod|createWriteStream)(Sync)?\b[^}]*\} from 'node:fs[^']*'|\bBun\.write\(|\b(writeFileSafely|updateFile|makeStoredFolder)\(|new Database\((?!\)|':memory:)/g;

const IMPORT =
  /(?:^import |^(?:import|export|\}).* from |\b(?:import|require)\(\s*)['"]([^'"]+)['"]/gm;

/** `imports` holds packages by name, and files by their path from the root. */
function parse(file, text) {
  const code = text.replace(/^\s*\/\*[\s\S]*?\*\/|^\s*\/\/.*$/gm, '');
  const imports = [...code.matchAll(IMPORT)].map(([, path]) =>
    path.startsWith('.') ? posix.join(posix.dirname(file), path) : path,
  );
  return { file, code, imports };
}

const sources = ['src', 'plugins', 'docs/examples/plugin'].flatMap((folder) =>
  [...new Bun.Glob('**/*.{ts,tsx,js,mjs}').scanSync(join(ROOT, folder))].map(
    (name) =>
      parse(
        `${folder}/${name.replaceAll('\\', '/')}`,
        readFileSync(join(ROOT, folder, name), 'utf8'),
      ),
  ),
);

const layerOf = (path) => LAYERS.indexOf(path.split('/')[1]);
const partOf = (path) => path.split('/')[2];

function changedConstants({ file, code }) {
  const changes = (name) =>
    new RegExp(
      String.raw`(?<![.\w])${name}(\.(set|add|delete|clear|push|pop|shift|unshift|splice)\(|(\.\w+|\[[^\]\n]+\])+(\+\+|--| (\?\?|\|\||[+-])?= ))`,
    ).test(code);
  return [...code.matchAll(/^(?:export )?const (\w+)/gm)]
    .map(([, name]) => name)
    .filter((name) => !SHARED_CACHES.includes(`${file} ${name}`))
    .filter(changes);
}

/** `find` lists a file's offences. It must catch each of the `offenders`. */
const RULES = {
  'every file is in a layer': {
    within: /^src\//,
    find: ({ file }) => (layerOf(file) < 0 ? [file] : []),
    offenders: [['src/utils/a.ts', '']],
  },
  'imports go down the layers': {
    within: /^src\//,
    find: ({ file, imports }) =>
      imports.filter((to) => /^src\//.test(to) && layerOf(to) < layerOf(file)),
    offenders: [
      ['src/agent/a.ts', "import {\n  App,\n} from '../app/app.ts';"],
      ['src/agent/a.ts', "await import(\n  '../app/app.ts'\n);"],
      ['src/agent/a.ts', "export * from '../app/app.ts';"],
      ['src/agent/a.ts', "a('**/*');\nimport('../app/app.ts');\n/** B. */"],
    ],
  },
  'features do not import each other': {
    within: /^src\/features\//,
    find: ({ file, imports }) =>
      imports.filter(
        (to) => /^src\/features\//.test(to) && partOf(to) !== partOf(file),
      ),
    offenders: [['src/features/a/a.ts', "import '../b/b.ts';"]],
  },
  'the protocol can run in a browser': {
    within: /^src\/protocol\//,
    find: ({ code, imports }) => [
      ...imports.filter((to) => !/^src\/protocol\//.test(to)),
      ...(code.match(/\b(Bun|process|Buffer)\.\w+/g) ?? []),
    ],
    offenders: [
      ['src/protocol/a.ts', "import 'node:fs';"],
      ['src/protocol/a.ts', 'Bun.hash(text);'],
    ],
  },
  'only cli, config and platform read the environment': {
    within: /^src\/(?!frontends\/cli\/|services\/config\/|platform\/)/,
    find: ({ code }) =>
      code.match(
        /(?<!')(process|Bun|import\.meta)\.env\b|process\.cwd\(|from 'node:process'/g,
      ) ?? [],
    offenders: [
      ['src/agent/a.ts', 'process.env.HOME'],
      ['src/frontends/tui/a.ts', 'process.cwd()'],
      ['src/app/a.ts', "import { env } from 'node:process';"],
    ],
  },
  'every request goes through the HTTP client': {
    within: /^src\/(?!platform\/http[./]|frontends\/web\/)/,
    find: ({ code }) =>
      code.match(
        // A method named fetch is followed by its body; a call is not.
        /(?<![.\w])fetch\((?!.*\{$)|(await|return|void|[=(,:>]) ?fetch\(|(globalThis|Bun)\.fetch\b|'node:http[s2]?'/gm,
      ) ?? [],
    offenders: [
      ['src/agent/a.ts', 'const reply = await fetch(url, {'],
      ['src/agent/a.ts', 'fetch(url).then(read);'],
      ['src/agent/a.ts', "import { get } from 'node:https';"],
    ],
  },
  'no module has mutable state': {
    within: /^src\//,
    find: (source) => [
      ...(source.code.match(/^(export )?(let|var) \w+/gm) ?? []),
      ...(source.code.match(/^ +(private )?static #?\w+(: .*)? = /gm) ?? []),
      ...changedConstants(source),
    ],
    offenders: [
      ['src/agent/a.ts', 'let count = 0;'],
      ['src/agent/a.ts', 'const seen = new Map();\nseen.set(1, 2);'],
      ['src/agent/a.ts', 'const all = [];\nall.push(1);'],
      ['src/agent/a.ts', 'const once = {};\nonce.value ??= 1;'],
      ['src/agent/a.ts', 'class A {\n  static count = 0;\n}'],
    ],
  },
  'only the storage service knows the names in the data folder': {
    // The sandbox lies below it, and has to open the user's skills to commands.
    within:
      /^src\/(?!services\/storage\/|platform\/(folders|sandbox\/plan)\.ts)/,
    find: ({ code }) =>
      code.match(
        /\b(join|resolve|findFile|placeFile)\(\s*[\w.]*(dataDir|stateDir|projectDir),\s*['`A-Z]/g,
      ) ?? [],
    offenders: [
      ['src/app/a.ts', "join(folders.dataDir, 'a.json')"],
      ['src/app/a.ts', 'findFile(\n  projectDir, NAME)'],
    ],
  },
  'only the storage service, and what works outside the data folder, writes files':
    {
      within: /^src\/(?!services\/storage\/)/,
      find: ({ file, code }) =>
        OTHER_WRITERS.some((one) => file.startsWith(`src/${one}`))
          ? []
          : (code.match(WRITE) ?? []),
      offenders: [
        ['src/app/a.ts', "import { mkdirSync } from 'node:fs';"],
        [
          'src/app/a.ts',
          "import {\n  rm,\n  stat,\n} from 'node:fs/promises';",
        ],
        ['src/app/a.ts', 'await Bun.write(path, text);'],
        ['src/app/a.ts', 'await writeFileSafely(path, text);'],
        ['src/app/a.ts', 'new Database(path);'],
      ],
    },
  'only the terminal UI imports pi-tui': {
    within: /^src\/(?!frontends\/tui\/)/,
    find: ({ imports }) => imports.filter((to) => to.includes('/pi-tui')),
    offenders: [['src/app/a.ts', "import '@earendil-works/pi-tui';"]],
  },
  'only the pipeline runs a tool': {
    // A plugin's tool is wrapped in one that the pipeline runs.
    within: /^src\/(?!agent\/execute\.ts|features\/plugins\/tool\.ts)/,
    find: ({ code }) => code.match(/\btool\.run\(/g) ?? [],
    offenders: [['src/features/a/a.ts', 'tool.run(input, context);']],
  },
  'shipped plugins use only the public API': {
    within: /^(plugins|docs\/examples\/plugin)\//,
    find: ({ imports }) =>
      imports.filter(
        (to) =>
          !/^(minicode$|zod$|node:|plugins\/|docs\/examples\/plugin\/)/.test(
            to,
          ),
      ),
    offenders: [['plugins/a/index.ts', "import '../../src/app/app.ts';"]],
  },
};

const offences = ({ within, find }, files) =>
  files
    .filter(({ file }) => within.test(file))
    .flatMap((source) => find(source).map((one) => `${source.file}: ${one}`));

test('the scan sees the imports', () => {
  const importsOf = (name) => sources.find(({ file }) => file === name).imports;
  expect(importsOf('src/agent/loop.ts')).toContain('src/agent/pipeline.ts');
  expect(importsOf('src/main.ts')).toContain('src/frontends/cli/main.ts');
});

describe.each(Object.entries(RULES))('%s', (_, rule) => {
  test('holds', () => {
    expect(sources.some(({ file }) => rule.within.test(file))).toBe(true);
    expect(offences(rule, sources)).toEqual([]);
  });

  test('can fail', () => {
    for (const [file, text] of rule.offenders)
      expect(offences(rule, [parse(file, text)]), text).not.toEqual([]);
  });
});

/** The folders of one layer that lead back to themselves through their siblings. */
function inCycles(files) {
  const folderOf = (path) => /^src\/\w+\/[\w-]+(?=\/)/.exec(path)?.[0];
  const edges = new Map();
  for (const { file, imports } of files) {
    const from = folderOf(file);
    for (const to of imports
      .filter((one) => layerOf(one) === layerOf(file))
      .map(folderOf))
      if (from && to && to !== from) edges.getOrInsert(from, new Set()).add(to);
  }
  return [...edges.keys()].filter((start) => {
    const reached = new Set(edges.get(start));
    for (const one of reached)
      for (const next of edges.get(one) ?? []) reached.add(next);
    return reached.has(start);
  });
}

test('sibling folders form no import cycle', () => {
  expect(inCycles(sources)).toEqual([]);
  const backwards = parse(
    'src/services/secrets/a.ts',
    "import '../config/index.ts';",
  );
  expect(inCycles([...sources, backwards])).toContain('src/services/secrets');
});
