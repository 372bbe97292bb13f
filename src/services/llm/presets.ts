import { plainName } from '../../protocol/words.ts';
import type { Api, Endpoint } from './provider.ts';

/** How a vendor departs from the plainest form of its wire format. */
export interface Quirks {
  /** Runs on the user's own hardware, and needs no key. */
  local?: boolean;
  /** The header that carries the key, if not the format's own. */
  keyHeader?: string;
  /** Chat: the output cap's name, if not `max_tokens`. */
  capField?: 'max_completion_tokens';
  /** Sent when none is configured, since the vendor's default is too small. */
  defaultCap?: number;
  /** Chat: fields added to every streamed request. */
  streamFields?: Record<string, unknown>;
  /** Chat: how to ask for an effort, if not by `reasoning_effort`. */
  effortStyle?: 'thinking' | 'enable_thinking' | 'reasoning' | 'template';
  /** Chat: more fields of `thinking`, when it is on. */
  thinking?: Record<string, unknown>;
  /** Chat: these models take only `thinking`, and the others only a level. */
  switchOnly?: RegExp;
  /** Chat: every assistant message must have `reasoning_content`. */
  needsReasoning?: boolean;
  /** Chat: a turn's first call must have a thought signature. */
  needsSignature?: boolean;
  /** Takes `prompt_cache_key`. */
  cacheKey?: boolean;
  /** Chat: these models cache only up to a `cache_control` mark. */
  cacheMarks?: RegExp;
  /** Anthropic: unless asked to stream it, the server holds a long argument back. */
  eagerInput?: boolean;
}

export interface Preset extends Quirks {
  label: string;
  api: Api;
  /** Absent where each customer has an address of their own. */
  baseUrl?: string;
  /** Where the vendor's key is usually kept, most usual first. */
  keyVariables: string[];
  /** A host whose keys differ from the vendor's others, and its variable. */
  hostKeyVariables?: Record<string, string>;
  aliases?: string[];
  /** The vendor's hosts beside that of `baseUrl`. `.a.com` means subdomains. */
  hosts?: string[];
}

export const presets: Record<string, Preset> = {
  openai: {
    label: 'OpenAI',
    api: 'responses',
    baseUrl: 'https://api.openai.com/v1',
    keyVariables: ['OPENAI_API_KEY'],
    hosts: ['.api.openai.com'],
    capField: 'max_completion_tokens',
    cacheKey: true,
  },
  azure: {
    label: 'Azure OpenAI',
    api: 'responses',
    keyVariables: ['AZURE_OPENAI_API_KEY'],
    aliases: ['azureopenai'],
    hosts: [
      '.openai.azure.com',
      '.cognitiveservices.azure.com',
      '.services.ai.azure.com',
    ],
    keyHeader: 'api-key',
    capField: 'max_completion_tokens',
    cacheKey: true,
  },
  anthropic: {
    label: 'Anthropic',
    api: 'anthropic',
    baseUrl: 'https://api.anthropic.com',
    keyVariables: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
    aliases: ['claude'],
    eagerInput: true,
  },
  deepseek: {
    label: 'DeepSeek',
    api: 'chat',
    baseUrl: 'https://api.deepseek.com',
    keyVariables: ['DEEPSEEK_API_KEY'],
    effortStyle: 'thinking',
    needsReasoning: true,
  },
  minimax: {
    label: 'MiniMax',
    api: 'anthropic',
    baseUrl: 'https://api.minimax.io/anthropic',
    keyVariables: ['MINIMAX_API_KEY'],
    hosts: ['api.minimaxi.com'],
    eagerInput: true,
  },
  moonshot: {
    label: 'Moonshot',
    api: 'chat',
    baseUrl: 'https://api.moonshot.ai/v1',
    keyVariables: ['MOONSHOT_API_KEY', 'KIMI_API_KEY'],
    hostKeyVariables: { 'api.kimi.com': 'KIMI_API_KEY' },
    aliases: ['kimi', 'moonshotai'],
    hosts: ['api.moonshot.cn', 'api.kimi.com'],
    effortStyle: 'thinking',
    switchOnly: /k2|for-coding-highspeed/i,
    needsReasoning: true,
  },
  ark: {
    label: 'Volcengine ARK',
    api: 'chat',
    baseUrl: 'https://ark.cn-beijing.volces.com/api/v3',
    keyVariables: ['ARK_API_KEY'],
    aliases: ['volcengine', 'volcengineark', 'doubao'],
    hosts: ['ark.ap-southeast.bytepluses.com'],
    defaultCap: 16_384,
    effortStyle: 'thinking',
  },
  dashscope: {
    label: 'DashScope',
    api: 'chat',
    baseUrl: 'https://dashscope.aliyuncs.com/compatible-mode/v1',
    keyVariables: ['DASHSCOPE_API_KEY'],
    aliases: ['qwen', 'alibaba', 'bailian'],
    hosts: [
      'dashscope-intl.aliyuncs.com',
      'dashscope-us.aliyuncs.com',
      '.dashscope.aliyuncs.com',
      '.maas.aliyuncs.com',
      '.maas.qwencloudapi.com',
      '.maas.qianwenaiapi.com',
    ],
    effortStyle: 'enable_thinking',
  },
  zhipu: {
    label: 'Zhipu',
    api: 'chat',
    baseUrl: 'https://open.bigmodel.cn/api/paas/v4',
    keyVariables: ['ZAI_API_KEY', 'ZHIPUAI_API_KEY'],
    aliases: ['zai', 'zhipuai', 'glm', 'bigmodel'],
    hosts: ['api.z.ai'],
    effortStyle: 'thinking',
    thinking: { clear_thinking: false },
    streamFields: { tool_stream: true },
  },
  openrouter: {
    label: 'OpenRouter',
    api: 'chat',
    baseUrl: 'https://openrouter.ai/api/v1',
    keyVariables: ['OPENROUTER_API_KEY'],
    capField: 'max_completion_tokens',
    effortStyle: 'reasoning',
    cacheMarks:
      /^~?anthropic\/|^qwen\/qwen[\d.]*-(max|plus|coder-(plus|flash))$/,
  },
  gemini: {
    label: 'Gemini',
    api: 'chat',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai',
    keyVariables: ['GEMINI_API_KEY'],
    aliases: ['google'],
    needsSignature: true,
  },
  ollama: {
    label: 'Ollama',
    api: 'chat',
    baseUrl: 'http://localhost:11434/v1',
    keyVariables: [],
    local: true,
  },
  llamacpp: {
    label: 'llama.cpp',
    api: 'chat',
    baseUrl: 'http://127.0.0.1:9931/v1',
    keyVariables: [],
    local: true,
    aliases: ['llamaserver'],
    effortStyle: 'template',
    streamFields: { return_progress: true, timings_per_token: true },
  },
  lmstudio: {
    label: 'LM Studio',
    api: 'chat',
    baseUrl: 'http://localhost:1234/v1',
    keyVariables: ['LM_API_TOKEN'],
    local: true,
  },
  vllm: {
    label: 'vLLM',
    api: 'chat',
    baseUrl: 'http://localhost:8000/v1',
    keyVariables: [],
    local: true,
    effortStyle: 'template',
  },
};

/** The key in `presets` for a name or alias, whatever its case or punctuation. */
export function findPreset(name: string): string | undefined {
  const plain = plainName(name).replaceAll('.', '');
  return Object.keys(presets).find(
    (key) => key === plain || presets[key]?.aliases?.includes(plain),
  );
}

/** The vendor that runs this host. A local port proves nothing, so never one. */
export function presetForUrl(baseUrl: string): string | undefined {
  const hostname = URL.parse(baseUrl)?.hostname;
  if (!hostname) return undefined;
  return Object.entries(presets).find(([, preset]) =>
    hostsOf(preset).some((host) =>
      host.startsWith('.') ? hostname.endsWith(host) : hostname === host,
    ),
  )?.[0];
}

/** The API that a vendor serves at this address, where the address settles it. */
export function apiAt(baseUrl: string): Api | undefined {
  const vendor = presets[presetForUrl(baseUrl) ?? ''];
  if (!vendor) return undefined;
  const address = baseUrl.replace(/\/+$/, '');
  if (address.endsWith('/anthropic')) return 'anthropic';
  return address === vendor.baseUrl ? vendor.api : undefined;
}

export function quirksOf(endpoint: Endpoint): Quirks {
  return presets[endpoint.preset ?? ''] ?? {};
}

function hostsOf({ local, baseUrl, hosts = [] }: Preset): string[] {
  if (local || !baseUrl) return hosts;
  return [new URL(baseUrl).hostname, ...hosts];
}
