// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are shell code
import { afterAll, expect, test } from 'bun:test';
import {
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { analyzeCommand } from '../../../../src/services/permission/command/index.ts';

const home = realpathSync(mkdtempSync(join(tmpdir(), 'command-')));
const cwd = join(home, 'project');
mkdirSync(join(cwd, 'sub'), { recursive: true });
mkdirSync(join(cwd, 'bare'));
for (const name of ['a.md', '.env', 'bare/HEAD'])
  writeFileSync(join(cwd, name), '');
symlinkSync(home, join(cwd, 'out'), 'junction');
afterAll(() => rmSync(home, { recursive: true }));

const analyze = (line: string) => analyzeCommand(line, 'posix', { cwd, home });
function runsUnasked(line: string) {
  const { unclear, writes, parts, reads } = analyze(line);
  return (
    !unclear &&
    !writes.length &&
    parts.every((part) => part.readOnly) &&
    reads.every((path) => path.startsWith(cwd))
  );
}

test.each([
  'cd sub && git status',
  'ls -la | head',
  'grep -rn foo src 2>/dev/null',
  'cat *.md',
  'sed -n 1,20p f',
  "find . -name '*.ts'",
  'git log --oneline -5',
  'git diff HEAD~1',
  'wc -l < f',
  'cd sub && cat ../a.md',
  'grep /api/ a.md',
])('only reads: %s', (line) => expect(runsUnasked(line)).toBe(true));

test.each([
  'echo x > m',
  'echo $(touch m)',
  'sort -ro x f',
  'sort --out=x f',
  'sed -n "w x" f',
  'sed s/a/b/e f',
  'rg --pre x y',
  'git -c a=b status',
  'git branch x',
  'uniq a b',
  'grep -R x .',
  'cat out/x',
  'cat out/../x',
  'cat {a,/etc/passwd}',
  'cat $x',
  './ls',
  'A=1 ls',
  'PATH=.; ls',
  'cd; ls',
  'cd nope; cat ../x',
  '(cd sub); cat ../x',
  'echo $((x))',
  'echo ${x@P}',
  'printf -v PATH x',
  'ls | xargs cat',
  'grep -f/etc/passwd x',
  'cat <<E\n$(touch m)\nE',
  'echo $[x]',
  'cat o*/x',
  'nice cd sub; cat ../x',
  'cd sub < nope; cat ../x',
  'ls &>/dev/null touch m',
  'cd bare && git status',
  'echo "',
])('asks: %s', (line) => expect(runsUnasked(line)).toBe(false));

test.each([
  'npm test 2>&1 | tail -20',
  `git commit -m "$(cat <<'EOF'\nIt's (done)\nEOF\n)"`,
])('is clear: %s', (line) => {
  expect(analyze(line).unclear).toBeUndefined();
  expect(analyze(line).parts).toHaveLength(2);
});

test.each(['git show HEAD:.env', 'x --file=.env', 'cat .e*'])(
  'names the secret: %s',
  (line) => expect(analyze(line).named).toContain(join(cwd, '.env')),
);

test.each([
  'rm -rf sub',
  'sudo /bin/rm --rec x',
  'git -C x reset --hard',
  'git push origin +main',
  'find . -delete',
  'git clean -fd',
  'git checkout HEAD a.md',
])('is destructive: %s', (line) => {
  expect(analyze(line).parts[0]?.hazards[0]?.kind).toBe('destructive');
  expect(analyze(line).catastrophe).toBeUndefined();
});

test.each([
  'rm -rf /',
  'rm -rf /*',
  'rm -r ~',
  'rm -rf "$HOME"/',
  'rm -rf ..',
  'cd && rm -rf *',
  '{rm,-rf,/}',
  'sh -c "r\\m -rf /"',
  'find ~ -delete',
  'dd of=/dev/sda',
  'echo > /dev/nvme0n1',
  'mkfs.ext4 /dev/sdb1',
])('is a catastrophe: %s', (line) =>
  expect(analyze(line).catastrophe).toBeDefined(),
);

test('gives up on pathological lines', () => {
  for (const line of [
    'a '.repeat(65536),
    '$('.repeat(9000),
    `echo ${'{a,b}'.repeat(60)}`,
    `${'eval '.repeat(5000)}x`,
  ])
    expect(analyze(line).hidesPrograms).toBe(true);
});

test('judges Windows lines', () => {
  const judge = (line: string, dialect: 'cmd' | 'powershell') =>
    analyzeCommand(line, dialect, { cwd, home });
  expect(
    judge('git status; npm test', 'powershell').parts.map(
      (part) => part.readOnly,
    ),
  ).toEqual([true, false]);
  expect(judge('echo $(x)', 'powershell').hidesPrograms).toBe(true);
  expect(
    judge('Remove-Item -Recurse x', 'powershell').parts[0]?.hazards,
  ).toHaveLength(1);
  expect(judge('rd /s /q C:\\', 'cmd').catastrophe).toBe('a whole drive');
});

test('a nested command is always found, or said to be hidden', async () => {
  const quote = (line: string) => `'${line.replaceAll("'", "'\\''")}'`;
  const around = [
    'a && §',
    'a | §',
    '( § )',
    '{ §; }',
    'if a; then §; fi',
    'for x in a; do §; done',
    'f() { §; }',
    'echo "$( § )"',
    'cat <( § )',
    'a ${x:-$( § )}',
    'a $(( $( § ) ))',
    'x=$( § )',
    'a > $( § )',
    'case a in a) §;; esac',
    '[[ -n $( § ) ]]',
    'a {b,$( § )}',
    'a [$( § )]',
    'a <<< $( § )',
    '( cat <<E\n$( § )\nE\n)',
    'echo `§`',
    'sh -c ¶',
    'eval ¶',
    'sudo -u x env A=1 timeout 5 bash -lc ¶',
    'xargs sh -c ¶',
    'find . -exec sh -c ¶ \\;',
  ];
  const nest = (inner: string, outer: string) =>
    outer.replace(/[§¶]/, (mark) =>
      mark === '¶'
        ? quote(inner)
        : outer.includes('`')
          ? inner.replace(/[\\`$]/g, '\\$&')
          : inner,
    );
  await fc.assert(
    fc.property(
      fc.array(fc.constantFrom(...around), { maxLength: 4 }),
      (layers) => {
        const { parts, hidesPrograms } = analyze(
          layers.reduce(nest, 'marker x'),
        );
        return (
          hidesPrograms ||
          parts.some((part) => part.spellings.includes('marker x'))
        );
      },
    ),
    { seed: 1, numRuns: 1500 },
  );
});
