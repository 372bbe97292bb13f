/** JSON with no lone surrogate, which many servers refuse. */
export function toJson(value: unknown): string {
  const json = JSON.stringify(value);
  if (!json.includes('\\ud')) return json;
  // Only a lone one is ever escaped. Escaped backslashes are stepped over.
  return json.replace(/\\\\|\\ud[89a-f]../g, (found) =>
    found.length === 2 ? found : '\ufffd',
  );
}
