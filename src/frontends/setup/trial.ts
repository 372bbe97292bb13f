import { existsSync } from 'node:fs';
import { messageOf } from '../../platform/errors.ts';
import { NetworkError } from '../../platform/http/errors.ts';
import { resolvePath, unquote } from '../../platform/paths.ts';
import { withinMs } from '../../platform/signals.ts';
import { preview, type ServerChoice } from '../../services/config/choice.ts';
import type { Config } from '../../services/config/index.ts';
import type { ProviderSettings } from '../../services/config/schema.ts';
import { shownAddress } from '../../services/llm/address.ts';
import {
  chatModels,
  findModels,
  hasNoList,
} from '../../services/llm/discover.ts';
import { presetForUrl } from '../../services/llm/presets.ts';
import {
  NO_TOOL_CALL,
  prove,
  windowWarning,
} from '../../services/llm/proof.ts';
import { ModelError } from '../../services/llm/provider.ts';
import { Cancelled, type Option, type Prompter } from './dialog.ts';
import { askKey } from './key.ts';
import { askAddress } from './servers.ts';

const LIST_LIMIT_MS = 10_000;
const ACTIONS = {
  retry: 'Try again',
  key: 'Enter a key',
  ca: 'Name a CA file',
  model: 'Choose another model',
  address: 'Enter another address',
  back: 'Choose another server',
  keep: 'Save it anyway',
};
type Action = keyof typeof ACTIONS;

/** Completes one choice, and lets the user correct it until it works. */
export class Trial {
  private wantsAnother = false;

  constructor(
    private readonly config: Config,
    private readonly dialog: Prompter,
    private choice: ServerChoice,
    private hasModel: boolean,
  ) {}

  /** Resolves to nothing if the user wants another server. */
  async run(keyIsMissing: boolean): Promise<ServerChoice | undefined> {
    const { apiKey, headers, baseUrl } = this.connection().endpoint;
    const isVendor = presetForUrl(baseUrl) !== undefined;
    if (keyIsMissing || (isVendor && !apiKey && !headers))
      await this.apply('key');
    for (;;) {
      const action = await this.attempt().catch((error) =>
        this.askAction(error),
      );
      if (action === 'keep') return this.choice;
      if (action === 'back') return undefined;
      this.wantsAnother = action === 'model';
      await this.apply(action);
    }
  }

  private async attempt(): Promise<Action> {
    if (!this.hasModel) {
      this.set({ model: await this.askModel() });
      this.hasModel = true;
    }
    const { endpoint, http } = this.connection();
    const {
      toolCalls,
      window: stated,
      speed,
    } = await this.dialog.during(
      `Asking ${endpoint.model} for a reply and a tool call`,
      (signal) =>
        prove(endpoint, http, {
          signal,
          onNotice: (text) => this.dialog.say('info', text),
        }),
    );
    if (!toolCalls) throw new Error(NO_TOOL_CALL);
    if (toolCalls === 'text') this.set({ toolCalls });
    this.dialog.say(
      'success',
      toolCalls === 'text'
        ? 'It replies, and calls tools in text.'
        : 'It replies, and calls tools.',
    );
    if (speed) this.dialog.say('info', speed);
    const window = stated ?? endpoint.contextWindow;
    const warning = windowWarning(window, endpoint.preset);
    if (warning) this.dialog.say('warn', warning);
    else this.dialog.say('success', `Context window: ${window} tokens`);
    return warning && window ? this.offer(['keep', 'retry', 'model']) : 'keep';
  }

  private async askModel(): Promise<string> {
    const { model: current } = this.connection().endpoint;
    const names = chatModels(await this.listModels()).sort(
      (a, b) => Number(b === current) - Number(a === current),
    );
    const [only] = names;
    // Whoever has tried that one and wants another may still type a name.
    if (only && names.length === 1 && !this.wantsAnother) {
      this.dialog.say('info', `Model: ${only}`);
      return only;
    }
    if (names.length === 0)
      this.dialog.say('info', 'The server lists no chat model.');
    const options: Option<string>[] = [
      ...names.map((name) => ({ value: name, label: name })),
      { value: '', label: 'Type a name' },
    ];
    const picked =
      names.length > 0 &&
      (await this.dialog.pick('Which model?', options, { searchable: true }));
    return picked || this.dialog.text('Model name');
  }

  private async listModels(): Promise<string[]> {
    const { endpoint, http } = this.connection();
    const { baseUrl, names } = await this.dialog
      .during('Asking for the models', (stop) =>
        findModels(endpoint, http, withinMs(LIST_LIMIT_MS, stop)),
      )
      .catch((error) => {
        if (!hasNoList(error)) throw error;
        return { baseUrl: endpoint.baseUrl, names: [] };
      });
    if (baseUrl !== endpoint.baseUrl) {
      this.set({ baseUrl });
      this.dialog.say(
        'info',
        `The address lacked /v1: using ${shownAddress(baseUrl)}`,
      );
    }
    return names;
  }

  private askAction(error: unknown): Promise<Action> {
    if (error instanceof Cancelled) throw error;
    const message = messageOf(error);
    const refused = error instanceof ModelError && error.kind === 'auth';
    const untrusted =
      (error instanceof NetworkError || error instanceof ModelError) &&
      message.includes('caFile');
    this.dialog.say('error', message);
    if (refused) {
      const { apiKey } = this.connection().endpoint;
      this.dialog.say(
        'info',
        apiKey ? 'The server refused the key.' : 'The server needs a key.',
      );
    }
    const likely: Action[] = refused ? ['key'] : untrusted ? ['ca'] : [];
    const withModel: Action[] = this.hasModel ? ['keep'] : [];
    return this.offer([
      ...likely,
      'retry',
      'model',
      'address',
      'back',
      ...withModel,
    ]);
  }

  private offer(actions: Action[]): Promise<Action> {
    const options = actions.map((value) => ({ value, label: ACTIONS[value] }));
    return this.dialog.pick('What now?', options);
  }

  private async apply(action: Action): Promise<void> {
    const { config, dialog, choice } = this;
    if (action === 'key') this.choice = await askKey(config, dialog, choice);
    if (action === 'ca')
      this.choice = { ...choice, caFile: await this.askCaFile() };
    if (action === 'address') {
      this.choice = { ...(await askAddress(dialog)), caFile: choice.caFile };
    }
    if (action === 'model' || action === 'address') this.hasModel = false;
  }

  private async askCaFile(): Promise<string> {
    const pathOf = (text: string): string =>
      resolvePath(unquote(text), '.', this.config.folders.home);
    const typed = await this.dialog.text(
      'Path of the CA file, in PEM',
      (text) =>
        existsSync(pathOf(text)) ? undefined : 'There is no such file.',
    );
    return pathOf(typed);
  }

  private set(more: ProviderSettings): void {
    const settings = { ...this.choice.settings, ...more };
    this.choice = { ...this.choice, settings };
  }

  private connection(): ReturnType<typeof preview> {
    return preview(this.config, this.choice);
  }
}
