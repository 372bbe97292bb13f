const STOP_WORDS =
  /^(the|and|for|how|what|where|which|does|that|this|with|from|are|is|of|in|to|an?)$/;

/** What the model is looking for: one symbol, or a few words. */
export class SymbolQuery {
  /** Set if the query is one name, which may follow its owner's: `Cache.get`. */
  readonly symbol?: { name: string; owner?: string };
  /** The names in it, as they were written. */
  readonly names: string[];
  readonly #stems: string[];
  readonly #anyWord: RegExp;

  constructor(text: string) {
    const plain = text.trim().replace(/^`|`$|\(\)`?$/g, '');
    this.names = plain.match(/[\p{L}\p{N}_$]+/gu)?.slice(0, 40) ?? [];
    this.#stems = [...new Set(this.names.flatMap(stemsOf))];
    const words = [
      ...this.#stems,
      ...this.names.filter((one) => !STOP_WORDS.test(one)),
    ];
    this.#anyWord = new RegExp(words.map(RegExp.escape).join('|'), 'i');
    const [name, owner] = this.names.toReversed();
    if (name && /^[\p{L}\p{N}_$.:#]+$/u.test(plain))
      this.symbol = { name, owner };
  }

  /** A quick test, before `fit`: whether any name in `text` could fit. */
  mayFit(text: string): boolean {
    return this.#anyWord.test(text);
  }

  /** From 0, for no word in common, to 1 for the very name. */
  fit(name: string): number {
    if (!this.mayFit(name)) return 0;
    const wanted = this.symbol ? [this.symbol.name] : this.names;
    // In a sentence, a plain word may be a name by chance.
    const isCode = this.symbol || /[a-z][A-Z]|_/.test(name);
    if (isCode && wanted.includes(name)) return 1;
    const lower = name.toLowerCase();
    if (isCode && wanted.some((one) => one.toLowerCase() === lower)) return 0.9;
    if (this.symbol && lower.includes(this.symbol.name.toLowerCase()))
      return 0.6;
    const stems = stemsOf(name);
    const shared = this.#stems.filter((one) => stems.includes(one)).length;
    return (0.5 * shared) / Math.max(this.#stems.length, 1);
  }
}

/** The words of `parseRules` or `parse_rules`, cut so that `parsing rule` gives the same. */
function stemsOf(name: string): string[] {
  return name
    .split(/[^\p{L}\p{N}]+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/u)
    .map((word) => word.toLowerCase())
    .filter((word) => word.length > 1 && !STOP_WORDS.test(word))
    .map((word) =>
      word.replace(/(?<=.{3})(ions?|ing|ers?|e[sd]?|ies|s|y)$/, ''),
    );
}
