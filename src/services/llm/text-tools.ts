import type { ContentPart, TextPart } from '../../protocol/message.ts';
import type { ReplyPart, WireResult, WireTurn } from './history.ts';
import type { ModelRequest } from './provider.ts';
import type { Outgoing } from './wire.ts';

/** Small models go on to write the result too, which takes minutes on a CPU. */
export const MADE_UP_RESULTS = [
  '</tool_call>\n<tool_response',
  '</tool_call>\n\n<tool_response',
];

/** The same request for a server that knows nothing of tools, on any wire. */
export function withToolsAsText(outgoing: Outgoing): Outgoing {
  const { request, turns } = outgoing;
  const { projectPrompt } = request;
  // What is the same in every project comes first, for the server's cache.
  const ending = `\n\n${projectPrompt}`;
  const last = projectPrompt && request.system.endsWith(ending) ? ending : '';
  const first = request.system.slice(0, request.system.length - last.length);
  const system = [first, ...describeTools(request)].join('\n\n') + last;
  return {
    ...outgoing,
    request: { ...request, system, tools: [] },
    turns: turns.map(asText),
    toolsAsText: true,
  };
}

/** In the Hermes format, which most open models were trained on. */
function describeTools({ tools }: ModelRequest): string[] {
  if (tools.length === 0) return [];
  const specs = tools.map(({ name, description, parameters }) =>
    JSON.stringify({ name, description, parameters }),
  );
  return [
    `# Tools\n\n<tools>\n${specs.join('\n')}\n</tools>`,
    'To call a tool, write this, outside any code fence:',
    '<tool_call>\n{"name": "TOOL_NAME", "arguments": {"PARAMETER": "VALUE"}}\n</tool_call>',
    'Then stop. The results come back in <tool_response> tags, in the order of the calls. Never write one yourself.',
  ];
}

function asText(turn: WireTurn): WireTurn {
  if (turn.role === 'assistant') {
    return { role: 'assistant', parts: turn.parts.map(callAsText) };
  }
  const parts = [...turn.results.flatMap(resultAsText), ...turn.parts];
  return { role: 'user', results: [], parts };
}

function callAsText(part: ReplyPart): ReplyPart {
  if (part.type !== 'call') return part;
  const call = JSON.stringify({ name: part.name, arguments: part.input });
  return text(`<tool_call>\n${call}\n</tool_call>`);
}

function resultAsText({ parts, isError }: WireResult): ContentPart[] {
  const body = parts
    .flatMap((part) => (part.type === 'text' ? part.text : []))
    .join('\n\n')
    // Output must not be able to end its own quotation.
    .replaceAll('</tool_response>', '<\\/tool_response>');
  const opening = isError ? '<tool_response error="true">' : '<tool_response>';
  return [
    text(`${opening}\n${body}\n</tool_response>`),
    ...parts.filter((part) => part.type === 'image'),
  ];
}

function text(value: string): TextPart {
  return { type: 'text', text: value };
}
