export const LANGUAGES = ['en', 'zh'] as const;
export type Language = (typeof LANGUAGES)[number];

/** English to Chinese. `{0}`, `{1}`… stand for the parts that vary. */
export type Phrases = Readonly<Record<string, string>>;

/** Takes finished English text. What it has no phrase for stays English. */
export type Translate = (english: string) => string;

const SLOT = /\{(\d)\}/g;
/** Longer text is content, not a phrase. */
const MAX_PHRASE_CHARS = 1000;

export function createTranslator(...books: Phrases[]): Translate {
  const exact = new Map(books.flatMap((book) => Object.entries(book)));
  const patterns = [...exact]
    .filter(([english]) => english.includes('{0}'))
    .sort(([a], [b]) => b.length - a.length)
    .map(([english, chinese]) => {
      const literal = english.replace(/[.*+?^$()|[\]\\]/g, '\\$&');
      return {
        form: new RegExp(`^${literal.replace(SLOT, '(.*?)')}$`),
        chinese,
      };
    });

  function phrase(english: string): string {
    const known = exact.get(english);
    if (known || english.length > MAX_PHRASE_CHARS) return known ?? english;
    for (const { form, chinese } of patterns) {
      const [whole, ...parts] = form.exec(english) ?? [];
      if (whole)
        return chinese.replace(SLOT, (_, at) => phrase(parts[at] ?? ''));
    }
    return english;
  }
  return (english) =>
    exact.get(english) ?? english.split('\n').map(phrase).join('\n');
}

/** Each slash command brings its own translation. */
export function commandPhrases(
  commands: readonly { description: string; chinese?: string }[],
): Phrases {
  return Object.fromEntries(
    commands.flatMap(({ description, chinese }) =>
      chinese ? [[description, chinese]] : [],
    ),
  );
}
