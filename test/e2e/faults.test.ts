import { describe, expect, test } from 'bun:test';
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import {
  call,
  executable,
  finished,
  machine,
  until,
} from '../support/minicode.ts';
import { renderReply } from '../support/model-server/replies.ts';
import { tempDir } from '../support/temp.ts';

const linux = process.platform === 'linux';
const canMount =
  linux &&
  Bun.which('unshare') &&
  Bun.spawnSync(['unshare', '-rm', 'mount', '-t', 'tmpfs', 'x', tempDir()])
    .success;

const OLD = `old\n${'a line of text\n'.repeat(8000)}`;
const NEW = OLD.replace('old', 'new');
const RUN = ['--output-format', 'stream-json', '-p', 'the job'];
const JOB = [
  call('Edit', { file_path: 'a', old_string: 'old', new_string: 'new' }),
  call('Bash', { command: 'sleep 0.02; echo ran' }),
  call('Write', { file_path: 'b', content: 'whole é\n'.repeat(20) }),
  { text: 'All done.' },
];
const WHOLE = { a: [OLD, NEW], b: [JOB[2].calls[0].input.content] };

/** The first step that has not been answered without a complaint. */
function nextStep({ messages }) {
  const results = messages.filter(({ role }) => role === 'tool');
  const done = [/\ba\b/, /\bran\b/, /Created b/].filter((sign) =>
    results.some(({ text }) => sign.test(text) && !/cut|broke/i.test(text)),
  );
  return JOB[done.length];
}

const job = (options) =>
  machine({ files: { a: OLD }, script: nextStep, ...options });

const sample = (arbitrary, seed, numRuns) =>
  fc.sample(fc.noBias(arbitrary), { seed, numRuns });

/** Everything that a run starts has its home, or names one of its folders. */
function survivors({ home, cwd }) {
  return fs.readdirSync('/proc').flatMap((pid) => {
    try {
      const [environ, cmdline] = ['environ', 'cmdline'].map((name) =>
        fs.readFileSync(`/proc/${pid}/${name}`, 'latin1'),
      );
      const named = environ.includes(home) || (environ + cmdline).includes(cwd);
      return named ? [cmdline] : [];
    } catch {
      return [];
    }
  });
}

async function expectTidy(box, project = box.cwd) {
  // A process in the middle of `exec` shows nothing, so one look is not enough.
  let left = [];
  for (let n = 0, empty = 0; n < 200 && empty < 3; n++) {
    left = survivors(box);
    empty = left.length > 0 ? 0 : empty + 1;
    await Bun.sleep(25);
  }
  expect(left).toEqual([]);
  for (const name of fs.readdirSync(project)) {
    expect(Object.keys(WHOLE)).toContain(name);
    const text = fs.readFileSync(join(project, name), 'utf8');
    expect(WHOLE[name].includes(text)).toBe(true);
  }
}

function messagesIn(stdout) {
  const events = stdout
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  return events.flatMap(({ type, message }) =>
    type === 'message' ? [message] : [],
  );
}

async function expectKept(box, stdout) {
  const stored = [...new Bun.Glob('**/*.jsonl').scanSync(box.data)]
    .map((name) => fs.readFileSync(join(box.data, name), 'utf8'))
    .join('');
  for (const { parts } of messagesIn(stdout))
    expect(stored).toContain(JSON.stringify(parts));
}

describe.skipIf(!linux)('faults (needs Linux)', () => {
  test.each(['chat', 'responses', 'anthropic'])(
    'a stream cut at any byte: %s',
    async (api) => {
      const cuts = await sample(
        fc.tuple(fc.nat(3), fc.nat(999)),
        api.length,
        5,
      );
      const run = async ([at, permille]) => {
        using box = job({
          config: { api },
          async script(request, index) {
            if (index !== at) return nextStep(request);
            const whole = renderReply(nextStep(request), request, index);
            const { headers } = whole;
            const bytes = await whole.bytes();
            const end = Math.floor((bytes.length * permille) / 1000);
            return new Response(bytes.slice(0, end), { headers });
          },
        });
        const { code, stdout } = await box.run(RUN);
        expect(code).toBe(0);
        expect(box.server.requests[0].api).toBe(api);
        expect(await box.read('a')).toBe(NEW);
        expect(await box.exists('b')).toBe(true);
        await expectTidy(box);
        await expectKept(box, stdout);
      };
      await Promise.all(cuts.map(run));
    },
  );

  test('kill -9 at any moment of a job', async () => {
    for (const [at, ms] of await sample(
      fc.tuple(fc.nat(3), fc.nat(40)),
      11,
      12,
    )) {
      using box = job({
        script(request, index) {
          if (index === at) setTimeout(() => child.kill('SIGKILL'), ms);
          return nextStep(request);
        },
      });
      const child = box.spawn(RUN);
      const { stdout } = await finished(child);
      await expectTidy(box);
      await expectKept(box, stdout);
    }
  });

  test('kill -9 while a file is being saved', async () => {
    const big = OLD.repeat(100);
    using box = job({
      files: { a: `first\n${big}` },
      script: [
        call('Edit', { file_path: 'a', old_string: 'first', new_string: 'x' }),
      ],
    });
    const child = box.spawn(RUN);
    const watcher = fs.watch(box.cwd, (_, name) => {
      if (name.endsWith('.tmp')) child.kill('SIGKILL');
    });
    await child.exited;
    watcher.close();
    expect(child.signalCode).toBe('SIGKILL');
    await until(() => survivors(box).length === 0);
    expect(fs.readdirSync(box.cwd)).toEqual(['a']);
    expect((await box.read('a')).replace(/^(first|x)\n/, '') === big).toBe(
      true,
    );
  });

  test('kill -9 while a file with hard links is rewritten in place', async () => {
    const before = `first\n${OLD.repeat(200)}`;
    using box = job({
      files: { a: before },
      script: [
        call('Edit', { file_path: 'a', old_string: 'first', new_string: 'x' }),
      ],
    });
    const link = join(box.home, 'link');
    fs.linkSync(join(box.cwd, 'a'), link);
    const child = box.spawn(RUN);
    const watcher = fs.watch(link, () => child.kill('SIGKILL'));
    await child.exited;
    watcher.close();
    expect(child.signalCode).toBe('SIGKILL');
    await until(() => survivors(box).length === 0);
    const after = fs.readFileSync(link, 'utf8');
    expect([before, before.replace('first', 'x')].includes(after)).toBe(true);
    expect(fs.statSync(link).nlink).toBe(2);
  });

  // `timeout` starts a process group of its own.
  const command =
    'trap "" TERM; timeout 60 sh -c \'touch "$PWD/began"; sleep 60\' & wait; sleep 60';
  const hook = { hooks: [{ type: 'command', command }] };
  const slow = { text: 'late', delayMs: 60_000 };
  const LONG = {
    'a sandboxed command': { script: [call('Bash', { command })] },
    'an unsandboxed command': {
      config: { sandbox: 'off' },
      script: [call('Bash', { command })],
    },
    'a command that follows one which ended the watcher, and another': {
      config: { sandbox: 'off' },
      script: [
        // The watcher is minicode's only other child.
        'for child in $(cat /proc/$PPID/task/*/children); do [ $child = $$ ] || kill -9 $child; done',
        'true',
        command,
      ].map((one) => call('Bash', { command: one })),
    },
    'a background command': {
      config: { sandbox: 'off' },
      script: [call('Bash', { command, run_in_background: true }), slow],
    },
    'a hook': { config: { hooks: { UserPromptSubmit: [hook] } }, script: [] },
    'an MCP server': {
      config: {
        mcpServers: { stuck: { command: 'sh', args: ['-c', command] } },
      },
      script: [slow],
    },
  };
  test.concurrent.each(Object.keys(LONG))('kill -9 ends %s', async (name) => {
    const { config, script } = LONG[name];
    using box = machine({ config, script });
    const mode = config?.sandbox ? ['--permission-mode', 'full'] : [];
    const child = box.spawn([...mode, ...RUN]);
    await until(() => box.exists('began'));
    fs.rmSync(join(box.cwd, 'began'));
    expect(survivors(box).join()).toContain('timeout');
    child.kill('SIGKILL');
    await expectTidy(box);
  });

  test.each([0, 1, 2, 3])(
    'the data folder goes away before reply %i',
    async (at) => {
      using box = job({
        script(request, index) {
          if (index === at) fs.renameSync(box.data, `${box.data}-away`);
          return nextStep(request);
        },
      });
      const { stdout, stderr } = await box.run(RUN);
      expect(fs.existsSync(box.data)).toBe(false);
      expect(stdout).toContain('All done.');
      expect(stdout + stderr).toContain('if the disk comes back');
      await expectTidy(box);
    },
  );
});

/** Runs the job with `folder` on a disk that has `kib` to spare, and copies the result out. */
async function onFullDisk(box, folder, kib) {
  const copy = tempDir();
  const script = `disk=$1 copy=$2 project=$3; shift 3
    cp -a "$disk/." "$copy" && mount -t tmpfs -o size=1m x "$disk" &&
    cp -a "$copy/." "$disk" && rm -rf "$copy"/* &&
    head -c ${kib}k /dev/zero > "$disk/spare" || exit 99
    cat /dev/zero > "$disk/filler" 2>/dev/null; rm "$disk/spare"
    cd "$project" && "$@"; code=$?
    rm "$disk/filler"; cp -a "$disk/." "$copy"; exit $code`;
  const args = ['-rm', 'sh', '-c', script, 'sh', folder, copy, box.cwd];
  const done = await box.run([...args, executable(), ...RUN], {
    executable: Bun.which('unshare'),
  });
  return { ...done, copy };
}

const PROJECT_ROOM = await sample(fc.nat(110), 5, 2);
const DATA_ROOM = await sample(fc.nat(24), 6, 2);

describe.skipIf(!canMount)('a full disk (needs unshare)', () => {
  const inOrder = { script: JOB };

  test.each([0, ...PROJECT_ROOM])(
    "the project's, with %i KiB free",
    async (kib) => {
      using box = job(inOrder);
      const { stdout, copy } = await onFullDisk(box, box.cwd, kib);
      expect(stdout).toContain('Free some space');
      expect(fs.readFileSync(join(copy, 'a'), 'utf8')).toBe(OLD);
      await expectTidy(box, copy);
      await expectKept(box, stdout);
    },
  );

  test.each([0, 4, 8, ...DATA_ROOM])(
    "the data folder's, with %i KiB free",
    async (kib) => {
      using box = job(inOrder);
      const { stdout, stderr, copy } = await onFullDisk(box, box.data, kib);
      expect(stdout).toContain('All done.');
      expect(stdout + stderr).toContain('Free some space');
      expect(await box.read('a')).toBe(NEW);
      await expectTidy(box);
      fs.cpSync(copy, box.data, { recursive: true });
      if (!/Cannot save the session/.test(stdout + stderr))
        await expectKept(box, stdout);
      expect((await box.run(['sessions', 'list'])).code).toBe(0);
    },
  );
});
