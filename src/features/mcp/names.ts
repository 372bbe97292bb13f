const MAX_NAME_CHARS = 64;
const MAX_SERVER_CHARS = 32;

/** What each of a server's tools and commands starts with. */
export function prefixOf(server: string): string {
  return `mcp__${shorten(portable(server), server, MAX_SERVER_CHARS)}__`;
}

/** A name that every provider accepts, and that is not among `taken`, which it joins. */
export function claimName(
  server: string,
  name: string,
  taken: Set<string>,
): string {
  const plain = prefixOf(server) + portable(name);
  let claimed = shorten(plain, name, MAX_NAME_CHARS);
  for (let n = 2; taken.has(claimed); n++)
    claimed = shorten(`${plain}_${n}`, `${name}${n}`, MAX_NAME_CHARS);
  taken.add(claimed);
  return claimed;
}

function portable(name: string): string {
  return name.replace(/[^\w-]/g, (char) =>
    char < '\x80' ? '_' : char.charCodeAt(0).toString(36),
  );
}

function shorten(name: string, original: string, limit: number): string {
  if (name.length <= limit) return name;
  const mark = Bun.hash.crc32(original).toString(36);
  return `${name.slice(0, limit - mark.length - 1)}_${mark}`;
}
