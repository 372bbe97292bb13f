import {
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { callTool } from '../../../agent/pipeline.ts';
import type { Session } from '../../../agent/session.ts';
import { App } from '../../../app/app.ts';
import { DEMO_PROMPT, demoModel } from '../../../app/demo/model.ts';
import { DEMO_PROJECT } from '../../../app/demo/project.ts';
import { Store } from '../../../features/checkpoints/store.ts';
import { lastTurn, undoTurns } from '../../../features/checkpoints/undo.ts';
import { locateFolders } from '../../../platform/folders.ts';
import { chooseShell } from '../../../platform/shell.ts';
import { textOf } from '../../../protocol/message.ts';
import { sealDataFolder } from '../../../services/config/data-folder.ts';
import { loadConfig } from '../../../services/config/index.ts';
import { createRedactor } from '../../../services/secrets/redact.ts';
import { openVault } from '../../../services/storage/vault/open.ts';
import { projectFolder } from '../../../services/store/projects.ts';
import { SessionStore } from '../../../services/store/sessions.ts';
import {
  type CheckOutcome,
  ensure,
  eventually,
  type Scratch,
  WAIT_MS,
} from './scratch.ts';

const NOTE = { name: '笔记 note.md', text: 'Only a command removes this.\n' };
/** A child that outlives its parent, and adds to `beats` every second for a minute. */
const SCRIPTS: Record<string, string> =
  process.platform === 'win32'
    ? {
        'remove.cmd': '@del *.md\r\n',
        'tree.cmd':
          '@cmd /c start /b cmd /c .\\beat.cmd\r\n@ping -n 60 127.0.0.1 >nul\r\n',
        'beat.cmd':
          '@for /l %%i in (1,1,60) do @(echo x>>beats& ping -n 2 127.0.0.1 >nul)\r\n',
      }
    : {
        'remove.sh': 'rm ./*.md\n',
        'tree.sh': '(sh beat.sh &)\nsleep 60\n',
        'beat.sh': 'for i in $(seq 60); do echo x >> beats; sleep 1; done\n',
      };
const TWO_BEATS_MS = 2500;

function commandFor(script: string): string {
  return DEMO_PROJECT.testCommand.replace('test', script);
}

/** One session in the demo's project, stored in a vault as on a stick. */
export class ScriptedJob {
  readonly #cwd: string;
  readonly #dataDir: string;
  readonly #passphrase = crypto.randomUUID();
  readonly #opened: Promise<{ app: App; session: Session }>;
  #app: App | undefined;

  constructor(private readonly scratch: Scratch) {
    this.#cwd = scratch.folder('我的 project');
    this.#dataDir = scratch.folder('data');
    this.#opened = this.#open();
    // Each check reports it.
    this.#opened.catch(() => {});
  }

  async fixBug(): Promise<CheckOutcome> {
    const { app, session } = await this.#opened;
    const limit = setTimeout(() => session.interrupt(), 2 * WAIT_MS);
    const { text, error } = await session.run(DEMO_PROMPT);
    clearTimeout(limit);
    const results = session.log
      .history()
      .filter((message) => message.role === 'tool');
    // The first is the test before the fix.
    const failed = results.slice(1).find(({ isError }) => isError);
    ensure(!failed, failed ? textOf(failed) : '');
    ensure(text.startsWith('Fixed'), error ?? text);
    const { name } = chooseShell(
      { env: app.host.commandEnv, cwd: this.#cwd },
      this.scratch.settings.shell,
    );
    return {
      status: 'ok',
      detail: `Grep, Read, Edit and Bash (${name}) fixed a failing test.`,
    };
  }

  async undo(): Promise<CheckOutcome> {
    const { app } = await this.#opened;
    const { source, files, fix } = DEMO_PROJECT;
    ensure(this.#read(source)?.includes(fix), 'The job left no edit to undo.');
    const said = await this.#run('remove');
    ensure(!this.#read(NOTE.name), `The command removed nothing: ${said}`);
    const root = this.#cwd;
    const projectDir = projectFolder(app.stateDir, root);
    const store = new Store({ root, projectDir }, app.host);
    const undoTurn = async (): Promise<unknown> =>
      undoTurns(store, await lastTurn(store), async () => 'later');
    await undoTurn();
    ensure(this.#read(NOTE.name) === NOTE.text, 'A removed file stayed lost.');
    await undoTurn();
    ensure(this.#read(source) === files[source], 'An edit was not undone.');
    return {
      status: 'ok',
      detail: 'An edit was undone, and a file that a command removed is back.',
    };
  }

  async interrupt(): Promise<CheckOutcome> {
    const { session } = await this.#opened;
    let hasEnded = false;
    const running = this.#run('tree').finally(() => (hasEnded = true));
    await eventually(() => hasEnded || Boolean(this.#read('beats')));
    session.interrupt();
    const said = await running;
    const beats = this.#read('beats');
    ensure(beats !== undefined, `The command did not start its child: ${said}`);
    await Bun.sleep(TWO_BEATS_MS);
    ensure(this.#read('beats') === beats, "A command's child lived on.");
    return {
      status: 'ok',
      detail: 'An interrupt ended a command, and a child that it had let go.',
    };
  }

  async inspectVault(): Promise<CheckOutcome> {
    await this.#opened;
    await this.close();
    const stored = readdirSync(this.#dataDir, { recursive: true })
      .map((name) => join(this.#dataDir, String(name)))
      .filter((path) => statSync(path).isFile())
      .map((path) => readFileSync(path));
    for (const text of [DEMO_PROMPT, NOTE.text, DEMO_PROJECT.source])
      ensure(!stored.some((bytes) => bytes.includes(text)), 'It is in clear.');
    const { root } = openVault(this.#dataDir, this.#passphrase);
    const store = new SessionStore(root, this.#cwd, createRedactor([]));
    ensure(store.list()[0]?.title === DEMO_PROMPT, 'The session is not in it.');
    return {
      status: 'ok',
      detail: 'The session was stored encrypted, and opens again.',
    };
  }

  async close(): Promise<void> {
    const app = this.#app;
    this.#app = undefined;
    await app?.close();
  }

  async #open(): Promise<{ app: App; session: Session }> {
    const cwd = this.#cwd;
    const files = { ...DEMO_PROJECT.files, ...SCRIPTS, [NOTE.name]: NOTE.text };
    for (const [name, text] of Object.entries(files))
      writeFileSync(join(cwd, name), text);
    const env = { ...this.scratch.env, MINICODE_HOME: this.#dataDir };
    await sealDataFolder(locateFolders(env), this.#passphrase);
    const config = await loadConfig(
      { ...this.scratch.settings, check: false },
      { env, cwd, readFiles: false, readInstructions: false },
    );
    const app = new App(config);
    this.#app = app;
    const session = await app.openSession({
      cwd,
      attended: false,
      model: demoModel,
    });
    const { permissions } = session;
    const commands = ['test', 'remove', 'tree'].map(commandFor);
    await permissions.allowFromNowOn(
      ['Edit', ...commands.map((command) => `Bash(${command})`)],
      (await app.host.sandbox.kind(permissions.sandboxScope)) !== undefined,
    );
    return { app, session };
  }

  /** Runs a script in a turn of its own, and resolves to its output. */
  async #run(script: string): Promise<string> {
    const { session } = await this.#opened;
    let said = '';
    const { error } = await session.perform(async (turn) => {
      const input = { command: commandFor(script) };
      said = textOf(await callTool(session, turn, 'Bash', input));
    });
    return said || (error ?? '');
  }

  #read(name: string): string | undefined {
    const path = join(this.#cwd, name);
    return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  }
}
