/** Stands where a key of minicode's stood. */
export const REDACTED = '[minicode key hidden]';

/** Stands, in a command's output, for a value of a secret file or variable. */
export const MASKED = '[secret value hidden]';

export type Redact = <T>(value: T) => T;

/** Makes a function that hides `secrets` in every string of a JSON value. */
export function createRedactor(secrets: readonly string[]): Redact {
  const inText = (text: string): string =>
    secrets.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
  const walk = (value: unknown): unknown => {
    if (typeof value === 'string') return inText(value);
    if (Array.isArray(value)) return value.map(walk);
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, one]) => [key, walk(one)]),
    );
  };
  return <T>(value: T): T => (secrets.length > 0 ? (walk(value) as T) : value);
}
