import type { Environment } from '../../platform/host.ts';
import { createHttpClient } from '../../platform/http.ts';
import {
  currentChoice,
  type ServerChoice,
} from '../../services/config/choice.ts';
import type { Config } from '../../services/config/index.ts';
import { chooseServer, presetAddress } from '../../services/config/server.ts';
import {
  type Address,
  readAddress,
  shownAddress,
} from '../../services/llm/address.ts';
import { findLocalServers } from '../../services/llm/discover.ts';
import { presetForUrl, presets } from '../../services/llm/presets.ts';
import type { Option, Prompter } from './dialog.ts';

type Pick = ServerChoice | 'preset' | 'address' | 'demo';

/** Offers what is at hand first, so that Enter takes it. */
export async function askServer(
  config: Config,
  dialog: Prompter,
): Promise<ServerChoice | 'demo'> {
  const local = await dialog.during('Looking for local servers', () =>
    localOptions(config),
  );
  const picked = await dialog.pick<Pick>('Which server?', [
    ...currentOption(config),
    ...local,
    ...variableOptions(config.env),
    { value: 'preset', label: 'A provider from the list' },
    { value: 'address', label: 'Another address' },
    { value: 'demo', label: 'The demo, which needs no model' },
  ]);
  if (picked === 'preset') return askPreset(dialog);
  return picked === 'address' ? askAddress(dialog) : picked;
}

export async function askAddress(
  dialog: Prompter,
  known?: string,
): Promise<ServerChoice> {
  const typed = await dialog.text(
    'Address, such as 192.168.1.20:8080',
    (text) =>
      readAddress(text) ? undefined : 'That is not an http or https address.',
  );
  const { baseUrl, api } = readAddress(typed) as Address;
  const preset = presetForUrl(baseUrl) ?? known;
  return {
    name: preset ?? new URL(baseUrl).host,
    settings: { preset, baseUrl, api },
  };
}

async function askPreset(dialog: Prompter): Promise<ServerChoice> {
  const options = Object.entries(presets).map(([value, preset]) => ({
    value,
    label: preset.label,
    hint: preset.baseUrl,
  }));
  const preset = await dialog.pick('Which provider?', options);
  const baseUrl = presets[preset]?.baseUrl;
  if (!baseUrl) return askAddress(dialog, preset);
  return { name: preset, settings: { preset, baseUrl } };
}

function currentOption(config: Config): Option<ServerChoice>[] {
  const value = currentChoice(config);
  if (!value) return [];
  const { baseUrl = '' } = chooseServer(config.layers, config.env);
  const address = shownAddress(baseUrl);
  return [{ value, label: `The current one, ${address}` }];
}

async function localOptions({
  env,
  policy,
}: Config): Promise<Option<ServerChoice>[]> {
  const servers = await findLocalServers(createHttpClient({ env }));
  return servers
    .filter(({ baseUrl }) => policy.allows(baseUrl))
    .map(({ preset, baseUrl, models }) => ({
      value: { name: preset, settings: { preset, baseUrl } },
      label: `${presets[preset]?.label} at ${new URL(baseUrl).host}`,
      hint: models ? `models: ${models.length}` : 'needs a key',
    }));
}

/** No address is stored for these, so that key and address change together. */
function variableOptions(env: Environment): Option<ServerChoice>[] {
  return Object.entries(presets).flatMap(([preset, known]) => {
    const variable = known.keyVariables.find((name) => env[name]?.trim());
    const address = presetAddress(preset, env) ?? '';
    const moved = address !== known.baseUrl;
    const valid = /^https?:\/\//i.test(address) && URL.canParse(address);
    if (known.local || !valid || !(variable || moved)) return [];
    // Only the preset knows to send such a token as a Bearer token.
    const apiKeyEnv = variable?.endsWith('_AUTH_TOKEN') ? undefined : variable;
    const lookAlike = preset === 'openai' && !presetForUrl(address);
    const model = preset === 'anthropic' && env.ANTHROPIC_MODEL?.trim();
    const settings = {
      preset,
      apiKeyEnv,
      api: lookAlike ? ('chat' as const) : undefined,
      model: model || undefined,
    };
    return {
      value: { name: preset, settings },
      label: `${known.label} at ${new URL(address).host}`,
      hint: variable && `key from ${variable}`,
    };
  });
}
