import { isObject, parseJson } from '../../../protocol/json.ts';
import type { ToolSpec } from '../provider.ts';
import { argumentText, type DraftCall } from './draft.ts';
import { readGemmaArguments } from './gemma.ts';

/** `tagged` is true where markup leaves no doubt that a call is meant. */
export type FindTool = (name: string, tagged?: boolean) => ToolSpec | undefined;

/** Where some markup ends, and its call if it names a real tool. */
export interface Found {
  end: number;
  call?: DraftCall;
}

/** One way in which a family of models writes a call. */
interface Format {
  /** Its first group, if it has any, is the tool's name. */
  start: RegExp;
  read(text: string, start: RegExpExecArray, findTool: FindTool): Found;
}

/** The tags of a format whose values are raw text. */
interface Tags {
  /** Its groups are the key, then whether the value is a string, if stated. */
  open: RegExp;
  close: RegExp;
  end: RegExp;
  /** Values stand on lines of their own. */
  padded?: boolean;
}

export const FORMATS: Format[] = [
  // Qwen3-Coder
  tagFormat(/<function=([\w.-]+)>/, {
    open: /<parameter=([^>\n]+)>/,
    close: /<\/parameter>/,
    end: /<\/function>|<\/tool_call>/,
    padded: true,
  }),
  // MiniMax M2 and DeepSeek V4
  tagFormat(/<(?:｜DSML｜ ?)?invoke name="([\w.-]+)">/, {
    open: /<(?:｜DSML｜ ?)?parameter name="([^"\n]+)"(?: string="(\w+)")?>/,
    close: /<\/(?:｜DSML｜ ?)?parameter>/,
    end: /<\/(?:｜DSML｜ ?)?invoke>/,
  }),
  // GLM
  tagFormat(/(?:<tool_call>\s*|^)([\w.-]+)(?=\s*<arg_key>)/, glmTags()),
  tagFormat(
    /<tool_call>\s*([\w.-]+)(?=\s*(?:<\/tool_call>|(?![\s\S])))/,
    glmTags(),
  ),
  // Newer Mistral, then DeepSeek V3.1
  { start: /\[TOOL_CALLS\]([\w.-]+)\[ARGS\]/, read: readNamedJson },
  {
    start: /<｜tool▁call▁begin｜>([\w.-]+)<｜tool▁sep｜>/,
    read: readNamedJson,
  },
  // gpt-oss
  {
    start:
      /(?:<\|channel\|>\w+ +|<\|start\|>assistant +)to=([\w.-]+)[^{\n]{0,80}<\|message\|>/,
    read: readNamedJson,
  },
  // Gemma 4
  {
    start: /<\|tool_call>call:([\w.-]+)(?=\{)/,
    read(text, { 0: opening, 1: name = '', index }, findTool) {
      const tool = findTool(name, true);
      const { json, end } = readGemmaArguments(text, index + opening.length);
      return { end, call: tool && callTo(tool, json) };
    },
  },
  // Kimi K2
  {
    start:
      /<\|tool_call_begin\|>\s*([\w.-]+):\d+\s*<\|tool_call_argument_begin\|>/,
    read: readNamedJson,
  },
  // Hermes, Qwen, Llama 3 and older Mistral
  { start: /\{\s*"(?:name|arguments|parameters|type)"\s*:/, read: readJson },
];

const JSON_OPENING =
  /(?:<\|?tool_call\|?>|\[TOOL_CALLS\]|<\|python_tag\|>)[\s[]*$/;
const CALL_KEYS = ['name', 'arguments', 'parameters', 'id', 'type'];

function glmTags(): Tags {
  return {
    open: /<arg_key>([^<]+)<\/arg_key>\s*<arg_value>/,
    close: /<\/arg_value>/,
    end: /<\/tool_call>/,
  };
}

function tagFormat(start: RegExp, tags: Tags): Format {
  return {
    start,
    read(text, match, findTool) {
      const tool = findTool(match[1] ?? '', true);
      const from = match.index + match[0].length;
      // Prose that mentions a tag goes on with neither a tag nor JSON.
      if (!matchAt(/[<{]|$/, text, from)) return { end: from };
      const { json, end } = readTags(text, from, tags, tool);
      return { end, call: tool && callTo(tool, json) };
    },
  };
}

/** `json` is absent unless the call is whole, up to its closing tag. */
function readTags(
  text: string,
  from: number,
  tags: Tags,
  tool: ToolSpec | undefined,
): { json?: string; end: number } {
  if (matchAt(/\{/, text, from)) {
    const { json, end } = scanObject(text, from);
    return { json, end: matchAt(tags.end, text, end)?.end ?? end };
  }
  // A value may hold the closing tag: the real one has more markup after it.
  const { open, close, end } = tags;
  const after = `(?=\\s*(?:${open.source}|${end.source}))`;
  const valueEnd = new RegExp(close.source + after, 'g');
  const entries: [string, unknown][] = [];
  let at = from;
  for (let tag = matchAt(open, text, at); tag; tag = matchAt(open, text, at)) {
    valueEnd.lastIndex = tag.end;
    const closing = valueEnd.exec(text);
    if (!closing) return { end: text.length };
    const [key = '', isString] = tag.groups;
    const raw = text.slice(tag.end, closing.index);
    const value = tags.padded ? raw.replace(/^\n|\n$/g, '') : raw;
    const asText = isString ? isString === 'true' : takesText(tool, key);
    entries.push([key.trim(), asText ? value : jsonOrText(value)]);
    at = valueEnd.lastIndex;
  }
  const last = matchAt(end, text, at);
  if (!last) return { end: text.length };
  return { json: JSON.stringify(Object.fromEntries(entries)), end: last.end };
}

function readNamedJson(
  text: string,
  match: RegExpExecArray,
  findTool: FindTool,
): Found {
  const tool = findTool(match[1] ?? '', true);
  const { json, end } = scanObject(text, match.index + match[0].length);
  return { end, call: tool && callTo(tool, json) };
}

function readJson(
  text: string,
  { index }: RegExpExecArray,
  findTool: FindTool,
): Found {
  const { json, end } = scanObject(text, index);
  const tagged =
    JSON_OPENING.test(text.slice(Math.max(0, index - 30), index)) ||
    matchAt(/<\/tool_call>/, text, end) !== undefined;
  const value = parseJson(json ?? '');
  if (!isObject(value)) {
    const [, name = '', argued] =
      /^\{\s*"name"\s*:\s*"([^"]+)"(\s*,\s*"(?:arguments|parameters)")?/.exec(
        text.slice(index, end),
      ) ?? [];
    const tool = argued || tagged ? findTool(name, tagged) : undefined;
    // The broken text stands in for the arguments, and earns the call its fault.
    return { end, call: tool && callTo(tool, json) };
  }
  const input = value.arguments ?? value.parameters;
  const beside = Object.entries(value).filter(([k]) => !CALL_KEYS.includes(k));
  // Inside the tag, small models may put the arguments beside the name.
  const isCall = input === undefined ? tagged : beside.length === 0;
  const tool = isCall ? findTool(String(value.name ?? ''), tagged) : undefined;
  const given = input ?? Object.fromEntries(beside);
  return { end, call: tool && callTo(tool, argumentText(given)) };
}

/** The text up to the brace that closes the first one. */
function scanObject(
  text: string,
  from: number,
): { json?: string; end: number } {
  let depth = 0;
  let inString = false;
  for (let at = from; at < text.length; at++) {
    const char = text[at];
    if (char === '"') inString = !inString;
    else if (inString) at += char === '\\' ? 1 : 0;
    else if (char === '{') depth++;
    else if (char === '}' && --depth === 0) {
      return { json: text.slice(from, at + 1), end: at + 1 };
    }
  }
  return { end: text.length };
}

/** Matches `pattern` right at `at`, white space aside. */
function matchAt(
  pattern: RegExp,
  text: string,
  at: number,
): { groups: (string | undefined)[]; end: number } | undefined {
  const sticky = new RegExp(`\\s*(?:${pattern.source})`, 'y');
  sticky.lastIndex = at;
  const match = sticky.exec(text);
  return match ? { groups: match.slice(1), end: sticky.lastIndex } : undefined;
}

function takesText(tool: ToolSpec | undefined, key: string): boolean {
  const properties = tool?.parameters.properties;
  return allowsString(isObject(properties) ? properties[key] : undefined);
}

function allowsString(schema: unknown): boolean {
  if (!isObject(schema)) return true;
  const options = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(options)) return options.some(allowsString);
  return !schema.type || [schema.type].flat().includes('string');
}

function jsonOrText(text: string): unknown {
  const value = parseJson(text);
  return value === undefined ? text : value;
}

function callTo({ name }: ToolSpec, json: string | undefined): DraftCall {
  return { type: 'call', id: '', name, json: json ?? '', cut: !json };
}
