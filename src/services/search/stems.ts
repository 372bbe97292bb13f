import { Database } from 'bun:sqlite';
import { TOKENIZER } from './words.ts';

/** Each stem of each text, with the text's place. SQLite's stemmer is the only one on board. */
export function stemsOf(
  texts: readonly (readonly string[])[],
): { term: string; doc: number }[] {
  using db = new Database(':memory:');
  db.run(`CREATE VIRTUAL TABLE texts USING fts5(tokens,
      content = '', columnsize = 0,
      tokenize = ${TOKENIZER});
    CREATE VIRTUAL TABLE stems USING fts5vocab(texts, instance)`);
  const insert = db.query('INSERT INTO texts (rowid, tokens) VALUES (?, ?)');
  for (const [at, tokens] of texts.entries()) {
    insert.run(at, tokens.join(' '));
  }
  return db
    .query<{ term: string; doc: number }, []>('SELECT term, doc FROM stems')
    .all();
}
