export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Writes each match of `unseen` as its code point, such as `<U+202E>`. */
export function spellOut(text: string, unseen: RegExp): string {
  return text.replace(unseen, (character) => {
    const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
    return `<U+${code.padStart(4, '0')}>`;
  });
}

/** A Markdown code block that nothing in `text` can close. */
export function codeBlock(text: string, language = ''): string {
  let fence = '```';
  for (const [run] of text.matchAll(/`{3,}/g)) {
    if (run.length >= fence.length) fence = `${run}\``;
  }
  return `${fence}${language}\n${text}\n${fence}`;
}

/** What `base_url`, `baseUrl` and `Base URL` have in common. */
export function plainName(name: string): string {
  return name.replace(/[-_\s]/g, '').toLowerCase();
}

/** The one of `names` that `given` is a spelling of. */
export function findSpelling(
  names: readonly string[],
  given: string,
): string | undefined {
  const wanted = plainName(given);
  return names.find((name) => plainName(name) === wanted);
}

/** 950, 1.2k, 128k. */
export function shortCount(count: number): string {
  if (count < 1000) return String(Math.round(count));
  return `${Number((count / 1000).toFixed(count < 10_000 ? 1 : 0))}k`;
}
