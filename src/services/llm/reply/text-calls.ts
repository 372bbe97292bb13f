import { type DraftCall, UNREAD_CALL } from './draft.ts';
import { type FindTool, FORMATS, type Found } from './text-formats.ts';

const FENCE = /^[ \t]*(?<fence>`{3,}(?=[^`\n]*$)|~{3,})/;
const INLINE_CODE = /(?<!`)(?<ticks>`+)[^`\n]+\k<ticks>/;
const RESULT = /<\/?tool_response\b/;
/** Tags that only surround calls. */
const WRAPPER =
  /<\/?(?:minimax:)?tool_call>|<\/?function_calls>|<\/?｜DSML｜ ?\w*calls>|<｜tool▁calls?▁(?:begin|end)｜>|<\|(?:python_tag|call|tool_call|tool_calls?_(?:section_)?(?:begin|end))\|>|<\|(?:start\|>assistant|end\|>|channel\|>\w+<\|message\|>)|<tool_call\|>|\[TOOL_CALLS\](?:\s*\[)?/g;
/** The opening of a call or a result of any family, with more than prose after it. */
const MARKUP =
  /(?<markup>(?:<[|｜]?(?:[\w｜]+[:｜] ?)?(?:tool|function)[_▁]?(?:call|use|code|response)[\w▁]*[|｜]?>|\[TOOL_CALLS\]|<\|python_tag\|>)(?=\s*[<[{]|(?<=^[^ \n]+)\s*\n|\s*[\w.]+[(:[{<])|<\|channel\|>\w+ +to=)/;

/**
 * Finds the calls that a model wrote as text because its server did not parse
 * them. Code is quotation. Markup that cannot be read makes a faulty call, so
 * that the model is asked again. `rest` is the prose.
 */
export function recoverCalls(
  text: string,
  findTool: FindTool,
): { rest: string; calls: DraftCall[] } {
  const starts = [
    FENCE,
    INLINE_CODE,
    ...FORMATS.map((f) => f.start),
    MARKUP,
    RESULT,
  ];
  const next = new RegExp(starts.map((s) => s.source).join('|'), 'gm');
  const calls: DraftCall[] = [];
  const prose: string[] = [];
  let proseStart = 0;
  let firstMarkup: number | undefined;
  let proseEnd = text.length;
  for (let match = next.exec(text); match; match = next.exec(text)) {
    const { fence, ticks, markup } = match.groups ?? {};
    const result = /^<\/?tool_response/.exec(match[0])?.[0];
    if (markup) firstMarkup ??= match.index;
    if (result && calls.length > 0) {
      // The model has made up its call's result, and all after it rests on that.
      proseEnd = result.startsWith('</') ? proseStart : match.index;
      break;
    }
    if (fence) next.lastIndex = fenceEnd(text, next.lastIndex, fence);
    if (fence || ticks || markup || result) continue;
    const { call, end } = readCall(text, match.index, findTool);
    next.lastIndex = Math.max(end, next.lastIndex);
    if (!call) continue;
    calls.push(call);
    prose.push(text.slice(proseStart, match.index));
    proseStart = end;
  }
  if (calls.length === 0 && firstMarkup !== undefined) {
    calls.push({
      type: 'call',
      id: '',
      name: UNREAD_CALL,
      json: '',
      cut: true,
    });
    proseEnd = firstMarkup;
  }
  prose.push(text.slice(proseStart, proseEnd));
  const rest = prose
    .map((piece) => piece.replace(WRAPPER, '').trim())
    .filter((piece) => !/^[\s,;[\]]*$/.test(piece));
  return { rest: rest.join('\n\n'), calls };
}

function readCall(text: string, at: number, findTool: FindTool): Found {
  for (const format of FORMATS) {
    const start = new RegExp(format.start.source, 'my');
    start.lastIndex = at;
    const match = start.exec(text);
    if (match) return format.read(text, match, findTool);
  }
  return { end: at };
}

function fenceEnd(text: string, from: number, fence: string): number {
  const closing = new RegExp(`\\n[ \\t]*${fence}+[ \\t]*$`, 'gm');
  closing.lastIndex = from;
  return closing.test(text) ? closing.lastIndex : text.length;
}
