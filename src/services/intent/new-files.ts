import { pathsIn } from '../code/markdown.ts';
import { NEGATION } from './words.ts';

const MAX_CHARS = 4000;
/** What tells a file's name from code such as `os.path`. */
const FILE_NAME =
  /(?:^|\/)(?:\.[\w-]+|Makefile|Dockerfile)$|\.(?:py|[cm]?[jt]sx?|go|rs|java|c|h|cpp|cs|rb|php|sh|ps1|txt|md|rst|json|ya?ml|toml|ini|cfg|conf|[ct]sv|xml|html|css|svg|sql)$/;
/** Such as Node.js. */
const PRODUCT = /^(?:[A-Z]\w*|node|next|vue)\.js$/;
/** Each is the start of a sentence, up to the file's name. */
const OBJECT =
  /\b(?:create|write|make|add|generate|need)\s+(?:(?:me|an?|the|new|empty|called|named|and|(?:\w+ )?(?:files?|script|module)|\S+\.\w+\S*)\s+)*[`'"]?$|(?:创建|新建).{0,8}$/i;
const DESTINATION =
  /^\W*(?:please )?(?:save|put|write)\b.*\b(?:to|in|into)\s+(?:(?:an?|the|new|file|called|named)\s+)*[`'"]?$/i;
/** "Add notes.txt to .gitignore" makes no file. */
const ADDS_ELSEWHERE = /^[`'"]?\s+to\b/i;

/** The files that a prompt asks to have made, judged by its words alone. */
export function filesAskedFor(prompt: string): string[] {
  const sentences = prompt.slice(0, MAX_CHARS).split(/(?<=[.!?;])\s|[\n。]/);
  const names = sentences.flatMap((sentence) =>
    pathsIn(sentence).filter((name) => {
      if (!FILE_NAME.test(name) || PRODUCT.test(name)) return false;
      const at = sentence.indexOf(name);
      const before = sentence.slice(0, at);
      const isAdded =
        /\badd\b/i.test(before) &&
        ADDS_ELSEWHERE.test(sentence.slice(at + name.length));
      return (
        (OBJECT.test(before.slice(-120)) || DESTINATION.test(before)) &&
        !NEGATION.test(before) &&
        !isAdded
      );
    }),
  );
  return [...new Set(names)];
}
