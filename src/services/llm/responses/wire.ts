import { decodeEvents } from '../openai-events.ts';
import type { Wire } from '../wire.ts';
import { ResponsesReader } from './reader.ts';
import { responsesBody } from './request.ts';

export const wire: Wire = {
  path: (base) => `${base.replace(/\/responses$/, '')}/responses`,
  body: responsesBody,
  decode: decodeEvents,
  reader: (draft) => new ResponsesReader(draft),
};
