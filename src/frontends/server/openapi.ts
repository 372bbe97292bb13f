import { toJSONSchema, type ZodType } from 'zod';
import { version } from '../../../package.json';
import type { JsonObject } from '../../protocol/message.ts';
import type { Route } from './route.ts';

const FAILURE = {
  description: 'Why the request was refused, or failed',
  content: {
    'application/json': {
      schema: {
        type: 'object',
        properties: { error: { type: 'string' } },
        required: ['error'],
      },
    },
  },
};

export function describeApi(routes: readonly Route[]): JsonObject {
  const paths: Record<string, JsonObject> = {};
  for (const route of routes) {
    const method = route.method.toLowerCase();
    paths[route.path] = { ...paths[route.path], [method]: operationOf(route) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'minicode', version },
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: { failure: FAILURE },
    },
  };
}

function operationOf(route: Route): JsonObject {
  const { method, path, summary, body, response } = route;
  const step = (key: string): string =>
    encodeURIComponent(key.replaceAll('/', '~1'));
  const here = `#/paths/${step(path)}/${method.toLowerCase()}`;
  const content = (
    place: string,
    type: string,
    schema: ZodType | undefined,
    io: 'input' | 'output',
  ): JsonObject => {
    const at = `${here}/${place}/content/${step(type)}/schema`;
    return { [type]: { schema: schema ? schemaOf(schema, io, at) : {} } };
  };
  const answerType = route.streams ? 'text/event-stream' : 'application/json';
  return {
    operationId: [
      method.toLowerCase(),
      ...(path.match(/\w+/g) ?? []).slice(1),
    ].join('_'),
    summary,
    parameters: parametersOf(route),
    ...(body && {
      requestBody: {
        required: !body.safeParse({}).success,
        content: content('requestBody', 'application/json', body, 'input'),
      },
    }),
    responses: {
      200: {
        description: 'Success',
        content: content('responses/200', answerType, response, 'output'),
      },
      default: { $ref: '#/components/responses/failure' },
    },
  };
}

function parametersOf({ path, query = {} }: Route): JsonObject[] {
  const schema = { type: 'string' };
  return [
    ...[...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
      name,
      in: 'path',
      required: true,
      schema,
    })),
    ...Object.entries(query).map(([name, description]) => ({
      name,
      in: 'query',
      description,
      schema,
    })),
  ];
}

/** A recursive schema refers to itself, and so must know that it is `at`. */
function schemaOf(
  schema: ZodType,
  io: 'input' | 'output',
  at: string,
): JsonObject {
  const { $schema: _, ...rest } = toJSONSchema(schema, {
    io,
    unrepresentable: 'any',
  });
  return JSON.parse(JSON.stringify(rest), (key, value) =>
    key === '$ref' && typeof value === 'string' ? at + value.slice(1) : value,
  );
}
