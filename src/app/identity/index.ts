/**
 * A session owns its bot, tools, permission mode and model server. They are
 * stored in its log, and change only by a person's choice.
 *
 * stored.ts reads them, and servers.ts matches a saved server against the
 * configuration as it is now. `Identity` applies them to an open session, again
 * before each request and each call. If something is gone, the session has a
 * blocker: it can be read, and goes on once the user picks a replacement.
 */
import type { Extension } from '../../agent/extension.ts';
import type { Session } from '../../agent/session.ts';
import type { Toolbox } from '../../agent/toolbox.ts';
import { messageOf, UsageError } from '../../platform/errors.ts';
import type { Bot } from '../../protocol/bot.ts';
import {
  type Blocker,
  IDENTITY,
  type SavedServer,
  type SessionIdentity,
} from '../../protocol/identity.ts';
import type { Choice } from '../../protocol/request.ts';
import type { Config } from '../../services/config/index.ts';
import { Locked } from '../../services/config/keyring.ts';
import { shownAddress } from '../../services/llm/address.ts';
import type { Model } from '../../services/llm/model.ts';
import type { Mode } from '../../services/permission/modes.ts';
import type { Bots } from '../bots.ts';
import { type Models, unavailableModel } from '../models.ts';
import { createToolbox } from '../tools.ts';
import { configuredServers, ownModels, serverOfModel } from './servers.ts';
import { commonTools } from './stored.ts';

const BOT_GONE = 'The bot of this session has been removed.';

interface Services {
  /** A server replaces it when the settings change. */
  readonly config: Config;
  readonly bots: Bots;
  readonly models: Models;
}

export class Identity {
  /** As of the last `refresh`. Absent if the session has none, or it is gone. */
  bot?: Bot;
  /** The tools that the session has lost since it opened. */
  private readonly withdrawn = new Set<string>();
  private serverError?: unknown;
  /** Its model is behind no server, as the demo's is, so no setting affects it. */
  private hasFixedModel = false;
  private readonly openedWith: Config;
  /** What `refresh` last went by, so that it does nothing while they stay. */
  private seen: { config?: Config; model: Model; rights?: string };

  constructor(
    private readonly session: Session,
    private readonly services: Services,
    private value: SessionIdentity,
    /** The mode that applies while nobody has chosen one. */
    private readonly usualMode: Mode,
    /** A limit of the process, which is not stored. */
    private readonly toolLimit?: readonly string[],
  ) {
    // The session was made with the process's tools, and with no bot.
    this.seen = {
      model: session.model,
      rights: JSON.stringify([toolLimit, undefined]),
    };
    this.openedWith = services.config;
  }

  /** With what the user has changed since, by `/model` or by choosing a mode. */
  get current(): SessionIdentity {
    const { model, permissions } = this.session;
    if (model !== this.seen.model) this.adopt(model);
    const isUsual = !this.value.mode && permissions.mode === this.usualMode;
    if (!isUsual && !permissions.readOnly)
      this.value = { ...this.value, mode: permissions.mode };
    return this.value;
  }

  get blocker(): Blocker | undefined {
    if (this.current.bot && !this.bot) {
      const replacements = this.services.bots
        .list()
        .map(({ id, name, tools }) => ({
          id,
          label: name,
          detail: tools ? tools.join(', ') : 'All tools',
        }));
      return { kind: 'bot', message: BOT_GONE, replacements };
    }
    if (!this.serverError) return undefined;
    return {
      kind: this.serverError instanceof Locked ? 'locked' : 'provider',
      message: messageOf(this.serverError),
      replacements: this.otherServers().map(serverChoice),
    };
  }

  /** Takes `model` as the user's choice, which ties the session to its server. */
  adopt(model: Model, provider = this.value.server?.provider): void {
    const { config } = this.services;
    this.session.model = this.seen.model = model;
    const servers = configuredServers(config, this.bot);
    const server = serverOfModel(servers, model, provider);
    this.hasFixedModel = !server && !this.serverError;
    if (!server) return;
    this.value = { ...this.value, server };
    this.serverError = undefined;
    this.seen.config = config;
  }

  save(): void {
    const { log } = this.session;
    const value = this.current;
    if (!Bun.deepEquals(value, log.state(IDENTITY)))
      log.append({ type: 'state', key: IDENTITY, value, lasting: true });
  }

  /** Applies the bot and the configuration as they are now. */
  async refresh(): Promise<void> {
    this.refreshBot();
    await this.refreshServer();
  }

  refreshBot(): void {
    const { session, value } = this;
    this.bot = value.bot ? this.services.bots.get(value.bot) : undefined;
    const own = value.bot && !this.bot ? [] : this.bot?.tools;
    const names = [own, value.tools, this.toolLimit].reduce(commonTools);
    const rights = JSON.stringify([names, this.bot?.prompt]);
    if (rights === this.seen.rights) return;
    this.seen.rights = rights;
    for (const { name } of session.tools.all) this.withdrawn.add(name);
    session.setTools(existingTools(session, names));
    for (const { name } of session.tools.all) this.withdrawn.delete(name);
  }

  hasLost(tool: string): boolean {
    return this.withdrawn.has(tool);
  }

  /** Takes one of the blocker's replacements. */
  async replace(id: string): Promise<void> {
    const { blocker } = this;
    if (!blocker?.replacements.some((one) => one.id === id))
      throw new UsageError('That replacement is not on offer.');
    const server = this.otherServers().find(
      (one) => serverChoice(one).id === id,
    );
    const change = blocker.kind === 'bot' ? { bot: id } : { server };
    this.value = { ...this.value, ...change };
    await this.refresh();
    this.save();
  }

  /** Asks for a replacement of whatever is gone. Throws if none is chosen. */
  async requireUsable(signal?: AbortSignal): Promise<void> {
    for (let { blocker } = this; blocker; { blocker } = this) {
      const { kind, message, replacements } = blocker;
      const question = {
        title: 'Go on with another in its place?',
        detail: message,
        choices: [{ id: 'no', label: 'No, stop here' }, ...replacements],
      };
      const answer =
        kind === 'locked' || replacements.length === 0
          ? 'unanswered'
          : await this.session.requests.ask(question, signal);
      if (answer === 'unanswered' || answer.choice === 'no')
        throw new UsageError(message);
      await this.replace(answer.choice);
    }
  }

  /** A child has the model that it started with, whose server may have changed since. */
  async refreshChild(child: Session): Promise<void> {
    const { config, models } = this.services;
    const { endpoint, name } = child.model;
    if (!endpoint || config === this.openedWith) return;
    const address = shownAddress(endpoint.baseUrl);
    const own = this.value.server;
    const server = {
      ...(own?.address === address && own),
      address,
      model: name,
    };
    const model = await models.restore(server, child.cwd, this.bot);
    if (!isSameModel(model, child.model)) child.model = model;
  }

  private async refreshServer(): Promise<void> {
    const { session, services } = this;
    const { server } = this.current;
    const isFresh = services.config === this.seen.config && !this.serverError;
    if (this.hasFixedModel || isFresh) return;
    this.seen.config = services.config;
    try {
      // A session that has not spoken to a model yet takes the configured one.
      if (!server)
        return this.adopt(await services.models.choose(session.cwd, this.bot));
      const model = await services.models.restore(
        server,
        session.cwd,
        this.bot,
      );
      if (!isSameModel(model, session.model)) session.model = model;
      this.serverError = undefined;
    } catch (error) {
      session.model = unavailableModel(error, server?.model);
      this.serverError = error;
    }
    this.seen.model = session.model;
  }

  private otherServers(): SavedServer[] {
    const { config } = this.services;
    const servers = [
      ...configuredServers(config).flatMap(({ provider, address, model }) =>
        model ? { provider, address, model } : [],
      ),
      ...ownModels(config).map((model) => ({ model })),
    ];
    return [
      ...new Map(servers.map((one) => [serverChoice(one).id, one])).values(),
    ];
  }
}

/** Keeps each session to its identity. `identityOf` takes a session that is no child. */
export function createIdentityExtension(
  identityOf: (session: Session) => Identity | undefined,
): Extension {
  return {
    name: 'bot',
    promptSection: (session) => identityOf(session)?.bot?.prompt,
    async onTurnStart(session) {
      const identity = identityOf(session);
      await identity?.refresh();
      // A turn with no prompt, such as a workflow's, may need no model.
      if (session.turn?.queued.length)
        await identity?.requireUsable(session.turn.signal);
      identity?.save();
    },
    async aroundModel(request, next, session) {
      const identity = identityOf(session.root);
      await identity?.refresh();
      if (identity?.blocker?.kind === 'bot') throw new UsageError(BOT_GONE);
      if (session.parent) await identity?.refreshChild(session);
      return next(request);
    },
    beforeTool({ name }, session) {
      const identity = identityOf(session.root);
      identity?.refreshBot();
      identity?.save();
      return identity?.hasLost(name)
        ? { deny: `this session's bot no longer has ${name}` }
        : undefined;
    },
    onTurnEnd: (session) => identityOf(session)?.save(),
  };
}

/** A stored name may be that of a plugin's tool that has since been removed. */
function existingTools(session: Session, names?: readonly string[]): Toolbox {
  const toolbox = (some?: readonly string[]): Toolbox =>
    createToolbox(session.setup.extensions, some, () => session);
  const exists = (name: string): boolean => {
    try {
      return Boolean(toolbox([name]));
    } catch {
      return false;
    }
  };
  return toolbox(names?.filter(exists));
}

function serverChoice({ provider, address, model }: SavedServer): Choice {
  const id = [provider, address, model].filter(Boolean).join(' ');
  const label = provider ? `${provider} · ${model}` : model;
  return { id, label, detail: address };
}

/** A model learns things of its server, so it is kept while nothing has changed. `/stream` is no change. */
function isSameModel(a: Model, b: Model): boolean {
  const facts = ({ name, local, endpoint }: Model): unknown => [
    name,
    Boolean(local),
    endpoint && { ...endpoint, stream: undefined },
  ];
  return Bun.deepEquals(facts(a), facts(b));
}
