import { _iterSSEMessages } from 'openai/core/streaming';
import type { Wire } from '../wire.ts';
import { ResponsesReader } from './reader.ts';
import { responsesBody } from './request.ts';

export const wire: Wire = {
  // Azure serves this API for the whole resource, not under a deployment.
  path: (base) =>
    `${base.replace(/\/responses$|(?<=\/openai)\/deployments\/.*/, '')}/responses`,
  body: responsesBody,
  decode: _iterSSEMessages,
  reader: (draft) => new ResponsesReader(draft),
};
