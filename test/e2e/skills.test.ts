import { expect, test } from 'bun:test';
import { copyFileSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { agent } from '../support/agent.ts';
import { call, executable, greenCopy, machine } from '../support/minicode.ts';
import { runSlash } from '../support/slash.ts';
import { tempDir, writeFiles } from '../support/temp.ts';

const skill = (about, body = 'Body') =>
  `---\ndescription: ${about}\n---\n${body}`;
const listed = async (user, options) =>
  JSON.parse((await user.run(['skills', 'list', '--json'], options)).stdout);
const section = async (session) =>
  (await session.promptSections()).findLast(({ name }) => name === 'skills')
    .text;

test('shipped skills cost one line, and each is a command with a check', async () => {
  await using run = await agent({});
  const line = await section(run.session);
  expect(line.length).toBeLessThan(300);
  const fixed = run.session.setup.extensions.flatMap(
    (one) => one.commands ?? [],
  );
  const taken = fixed.flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  const folder = join(import.meta.dir, '../../skills');
  expect(readdirSync(folder).length).toBeGreaterThanOrEqual(20);
  for (const name of readdirSync(folder)) {
    expect(line.split(' ')).toContain(name);
    expect(taken).not.toContain(name);
    expect(await runSlash(run.session, `/${name}`)).toEqual({
      prompt: `/${name}`,
    });
    expect(await Bun.file(join(folder, name, 'SKILL.md')).text()).toContain(
      '**Check:**',
    );
  }
});

test('200 skills fit the budget', async () => {
  await using run = await agent({});
  for (let n = 0; n < 200; n++)
    writeFiles(run.data, {
      [`skills/task-${n}/SKILL.md`]: skill('word '.repeat(200)),
    });
  const text = await section(run.session);
  expect(text.match(/^- task-\d+: word/gm)).toHaveLength(200);
  expect(text.length).toBeLessThan(12_400);
});

test('a command added later is filled in, hidden, and runs nothing', async () => {
  await using run = await agent({ script: [{ text: 'a' }, { text: 'b' }] });
  await run.session.run('hello');
  writeFiles(run.data, {
    'commands/git/Sync.md': 'Sync $2 and $1 ($ARGUMENTS) !`touch ran`',
    'skills/wide/skill.md': Buffer.from(`\uFEFF${skill('宽字符')}`, 'utf16le'),
    'skills/bad/SKILL.md': '---\nname: bad',
  });
  const { prompt } = await runSlash(run.session, '/git:sync "a b" $1');
  await run.session.run(prompt);
  const { parts } = run.events.findLast(
    (one) => one.message?.role === 'user',
  ).message;
  expect(parts.at(-1).text).toBe('/git:sync "a b" $1');
  const note = parts.flatMap((part) => (part.note ? part.text : [])).join();
  expect(note).toContain('Sync $1 and a b ("a b" $1)');
  expect(note).toContain('- wide: 宽字符');
  expect(await run.exists('ran')).toBe(false);
  expect(JSON.stringify(run.events)).toContain('no closing ---');
});

test('the tool opens a skill’s own files, and not where its links lead', async () => {
  const script = [];
  const data = tempDir({
    'skills/mine/SKILL.md': skill('Mine', 'awk $1'),
    'skills/mine/more.md': 'More',
    'skills/manual/SKILL.md': skill('Manual\ndisable-model-invocation: true'),
  });
  const outside = tempDir({ 'a.txt': 'Private' });
  symlinkSync(outside, join(data, 'skills/mine/out'), 'junction');
  script.push(
    call('Skill', { skill: 'mine', args: 'x' }),
    call('Read', { file_path: join(data, 'skills/mine/more.md') }),
    call('Read', { file_path: join(data, 'skills/mine/out/a.txt') }),
    call('Skill', { skill: 'manual' }),
    call('Skill', { skill: 'nope' }),
    { text: 'done' },
  );
  await using run = await agent({ script, env: { MINICODE_HOME: data } });
  await run.session.run('go');
  const [body, own, linked, manual, unknown] = run
    .results()
    .map((one) => one.text);
  expect(body).toContain('awk $1\n\nArguments: x');
  expect(own).toContain('More');
  expect(linked).toContain('outside the project');
  expect(manual).toContain('Only the user');
  expect(unknown).toContain('- mine: Mine');
  expect(unknown).not.toContain('manual');
});

test('a project’s skills need trust, and cannot link out', async () => {
  using user = machine({
    files: { '.claude/skills/review/SKILL.md': skill('Ours') },
  });
  const outside = tempDir({ 'SKILL.md': skill('Outside') });
  symlinkSync(outside, join(user.cwd, '.claude/skills/out'), 'junction');
  const added = await user.run([
    'skills',
    'add',
    outside,
    '--name',
    'x',
    '--project',
    '--json',
  ]);
  expect(JSON.parse(added.stdout).active).toBe(false);
  const ours = async () =>
    (await listed(user))
      .filter((one) => one.origin === 'project')
      .map((one) => one.name);
  expect(await ours()).toEqual([]);
  await user.run(['trust']);
  expect(await ours()).toEqual(['x', 'review']);
});

test('add and remove stay in their folder', async () => {
  using user = machine({ files: { 'a/SKILL.md': skill('A') } });
  const code = async (line) =>
    (await user.run(['skills', ...line.split(' ')])).code;
  expect(await code('add a --name ../b')).toBe(2);
  expect(await code('add a/SKILL.md')).toBe(0);
  expect(await code('add a')).toBe(2);
  expect(await code('remove ..')).toBe(2);
  expect(await code('remove a')).toBe(0);
  expect(readdirSync(join(user.data, 'skills'))).toEqual([]);
  expect(await code('add a --project')).toBe(0);
  expect((await listed(user))[0]).toMatchObject({
    name: 'a',
    origin: 'project',
  });
});

test('a skill that a team deleted stays deleted', async () => {
  using user = machine();
  const folder = greenCopy();
  rmSync(join(folder, 'skills/review'), { recursive: true });
  const names = (await listed(user, { executable: executable(folder) })).map(
    (one) => one.name,
  );
  expect(names).toContain('debug');
  expect(names).not.toContain('review');
});

test('the executable alone extracts its skills only on use', async () => {
  const temp = tempDir();
  const extracted = [];
  const steps = [call('Skill', {}), call('Skill', { skill: 'debug' }), 'done'];
  const script = (_request, index) => {
    extracted.push(readdirSync(temp).some((name) => name.includes('skills')));
    return steps[index];
  };
  using user = machine({
    script,
    env: { TMPDIR: temp, TEMP: temp, TMP: temp },
  });
  const alone = join(tempDir(), basename(executable()));
  copyFileSync(executable(), alone);
  const { stdout } = await user.run(
    ['--output-format', 'stream-json', '-p', 'go'],
    { executable: alone },
  );
  expect(stdout).toContain('- bisect: Find the commit');
  expect(stdout).toContain('Shrink the input');
  expect(extracted).toEqual([false, false, true]);
});

test.skipIf(process.platform !== 'linux')(
  'on Linux, a script of the user’s skill runs in the sandbox',
  async () => {
    const script = [];
    using user = machine({ script });
    writeFiles(user.data, {
      'skills/mine/SKILL.md': skill('Mine'),
      'skills/mine/run.sh': 'echo made > made.txt',
    });
    const command = `sh '${join(user.data, 'skills/mine/run.sh')}'`;
    script.push(call('Bash', { command }), 'done');
    const { json } = await user.prompt('/mine');
    expect(json.denied).toEqual([]);
    expect(await user.read('made.txt')).toBe('made\n');
  },
);
