import type { Config } from '../../../services/config/index.ts';
import type { Layer, Settings } from '../../../services/config/schema.ts';

type SearchSettings = NonNullable<Settings['webSearch']>;

export interface BackEnd
  extends Pick<SearchSettings, 'provider' | 'type' | 'livecrawl'> {
  /** Where a query goes. */
  url: string;
  /** The same, with a sealed key in it opened. */
  openUrl(): URL;
  /** Throws if there is none that may go to `url`. */
  key(): string;
}

const VENDORS = {
  tavily: 'https://api.tavily.com',
  exa: 'https://api.exa.ai',
  duckduckgo: 'https://html.duckduckgo.com',
  searxng: undefined,
};

/** One file gives the whole setting, so no other can move its key elsewhere. */
export function chooseBackEnd(config: Config): BackEnd | undefined {
  const layer = config.layers.findLast(({ settings }) => settings.webSearch);
  const settings = layer?.settings.webSearch;
  if (!layer || !settings) return undefined;
  const { provider, type, livecrawl, baseUrl = VENDORS[provider] } = settings;
  const url = new URL(baseUrl ?? '');
  const path = provider === 'duckduckgo' ? '/html/' : '/search';
  url.pathname = url.pathname.replace(/(\/search|\/html)?\/*$/, path);
  const key = (): string =>
    config.keyring.open(findKey(settings, layer, url, config));
  const openUrl = (): URL => new URL(config.keyring.openAll(url.href));
  return { provider, type, livecrawl, url: url.href, openUrl, key };
}

function findKey(
  { provider, apiKey, apiKeyEnv }: SearchSettings,
  { kind }: Layer,
  { origin }: URL,
  { env }: Config,
): string {
  const usual = `${provider.toUpperCase()}_API_KEY`;
  // A project could otherwise name any variable of the user's.
  const named = kind === 'project' ? undefined : apiKeyEnv;
  const variable = named ?? (origin === VENDORS[provider] ? usual : undefined);
  const key = apiKey || (variable && env[variable]?.trim());
  if (key) return key;
  throw new Error(
    variable
      ? `The search has no key. The user must set ${variable}, or "webSearch.apiKey".`
      : `${usual} is not sent to ${origin}. The user must put "apiKey" or "apiKeyEnv" beside "webSearch.baseUrl" in their own config.`,
  );
}
