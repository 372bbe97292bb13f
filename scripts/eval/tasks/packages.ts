/**
 * Tasks in real packages, which are downloaded and given one bug each. No
 * prompt names a file, so the agent must find the place.
 */
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../root.ts';
import { passes } from '../suite.ts';
import type { Files, Task } from '../task.ts';

interface Bug {
  /** As pip or npm takes it. */
  source: string;
  sha256: string;
  file: string;
  change: [right: string, wrong: string];
  /** Without one, the user only says that the test fails. */
  prompt?: string;
  test: string;
}

const CACHE = join(ROOT, '.cache/eval-packages');

const BUGS: Bug[] = [
  {
    source: 'schedule==1.2.2',
    sha256: '15fe9c75fe5fd9b9627f3f19cc0ef1420508f9f9a46f45cd0769ef75ede5f0b7',
    file: 'schedule/__init__.py',
    change: ['if tag not in job.tags', 'if tag in job.tags'],
    test: 'python3 -m unittest',
  },
  {
    source: 'more-itertools==10.5.0',
    sha256: '5482bfef7849c25dc3c6dd53a6173ae4795da2a41a80faea6700d9f5846c5da6',
    file: 'more_itertools/recipes.py',
    change: ['repeat(tuple(iterable), n)', 'repeat(tuple(iterable), n - 1)'],
    test: 'python3 -m unittest -k cycles',
  },
  {
    source: 'cachetools==5.5.2',
    sha256: '1a661caa9175d26759571b2e19580f9d6393969e5dfca11fdb1f947a23e640d4',
    file: 'src/cachetools/__init__.py',
    change: [
      'self.__order.move_to_end(key, last=False)',
      'self.__order.move_to_end(key)',
    ],
    test: 'PYTHONPATH=src python3 -m unittest',
  },
  {
    source: 'pathspec==0.12.1',
    sha256: 'a482d51503a1ab33b1c67a6c3813a26953dbdc71c31dacaef9a838c4e29f5712',
    file: 'pathspec/util.py',
    change: ['norm_file[2:]', 'norm_file[1:]'],
    test: 'python3 -m unittest',
  },
  {
    source: 'bytes@3.1.2',
    sha256: '835e37ad5a40da45eaed6e32d99847627a15b2a4671741182521fe48dee3c581',
    file: 'index.js',
    change: ['parseFloat(results[1])', 'parseInt(results[1], 10)'],
    prompt: "`parse('1.5kb')` gives 1024, and should give 1536. Fix it.",
    test: `node -e 'b = require("."); assert(b("1.5kb") === 1536 && b("7") === 7 && b("x") === null && b(2048) === "2KB")'`,
  },
  {
    source: 'range-parser@1.2.1',
    sha256: '905266e2662590b009e38dc096d4e4e103aafda9cb67e658ca985b2d0ad2f926',
    file: 'index.js',
    change: ['range.start > current.end + 1', 'range.start > current.end'],
    prompt:
      'combineRanges leaves adjacent ranges such as 0-4 and 5-9 apart. Fix it.',
    test: `node -e 'assert.deepEqual([...require(".")(99, "b=0-4,5-9,20-29,25-30", {combine: true})], [{start: 0, end: 9}, {start: 20, end: 30}])'`,
  },
];

export function packageTasks(): Promise<Task[]> {
  return Promise.all(BUGS.map(taskOf));
}

async function taskOf(bug: Bug): Promise<Task> {
  const { file, change, test } = bug;
  const files = await filesOf(bug);
  const right = Buffer.from(files[file] ?? '').toString();
  if (!right.includes(change[0]))
    throw new Error(`${bug.source} has no "${change[0]}".`);
  files[file] = right.replace(...change);
  return {
    name: bug.source.replace(/(==|@).*/, ''),
    prompt: bug.prompt ?? `\`${test}\` fails. Fix it.`,
    files,
    committed: true,
    checks: [passes(`${test} && echo all passed`, files, [file])],
    solution: { files: { [file]: right } },
  };
}

async function filesOf({ source, sha256 }: Bug): Promise<Files> {
  const isPython = source.includes('==');
  const archive = join(
    CACHE,
    `${source.replace(/==|@/, '-')}.${isPython ? 'tar.gz' : 'tgz'}`,
  );
  if (!existsSync(archive)) {
    mkdirSync(CACHE, { recursive: true });
    const download = isPython
      ? Bun.$`python3 -m pip download --no-deps --no-binary ${source.replace(/==.*/, '')} ${source}`
      : Bun.$`npm pack ${source}`;
    await download.cwd(CACHE).quiet();
  }
  const bytes = await Bun.file(archive).bytes();
  if (Bun.SHA256.hash(bytes, 'hex') !== sha256)
    throw new Error(`${archive} does not have the pinned hash.`);
  const files: Files = {};
  for (const [path, content] of await new Bun.Archive(bytes).files())
    files[path.replace(/^[^/]*\//, '')] = await content.bytes();
  return files;
}
