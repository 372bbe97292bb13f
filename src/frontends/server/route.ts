import type { ZodType } from 'zod';
import type { Hub } from './hub.ts';

/** The names in braces of a path such as `/api/things/{id}`. */
type ParamsOf<Path> = Path extends `${string}{${infer Name}}${infer Rest}`
  ? Name | ParamsOf<Rest>
  : never;

export interface Call<Path extends string = string, Body = unknown> {
  params: Record<ParamsOf<Path>, string>;
  query: URLSearchParams;
  body: Body;
  request: Request;
  hub: Hub;
}

export interface Route<Path extends string = string, Body = unknown> {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: Path;
  summary: string;
  /** What each query parameter means. */
  query?: Record<string, string>;
  body?: ZodType<Body>;
  /** In place of the usual limit. */
  maxBodyMib?: number;
  response?: ZodType;
  /** The answer is server-sent events, each of them a `response`. */
  streams?: true;
  /** Gives JSON or a `Response`; nothing stands for `{}`. */
  handle(call: Call<Path, Body>): unknown;
}

export function defineRoute<Path extends string, Body = undefined>(
  route: Route<Path, Body>,
): Route {
  return route as Route;
}

export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}
