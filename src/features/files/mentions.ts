import type { Session } from '../../agent/session.ts';
import { messageOf } from '../../platform/errors.ts';
import { resolvePath } from '../../platform/paths.ts';
import { type ContentPart, note } from '../../protocol/message.ts';
import { formatOf } from '../../services/documents/formats.ts';
import { isKnownTextOnly, loadImage } from '../../services/documents/image.ts';
import { statIfPresent } from './lookup.ts';

const MAX_IMAGES = 20;

/** Quoted, or bare up to an extension: Chinese puts no space after it. */
const MENTION =
  /(?<![\w@/.-])@(?:"([^"\n]{1,1024})"|'([^'\n]{1,1024})'|((?:\\ |\S){1,1024}?\.(?:png|jpe?g|gif|webp|bmp))(?!\.?[\w/-]))/gi;

/** The images that a prompt names with `@`. Anything else stays text. */
export async function attachImages(
  prompt: string,
  session: Session,
  home: string | undefined,
): Promise<ContentPart[]> {
  const names = [...prompt.matchAll(MENTION)]
    .map(
      ([, double, single, bare = '']) =>
        double ?? single ?? bare.replaceAll('\\ ', ' '),
    )
    .filter((name) => formatOf(name) === 'image');
  const parts: ContentPart[] = [];
  let attached = 0;
  for (const name of new Set(names)) {
    try {
      const path = resolvePath(name, session.cwd, home);
      if (!(await statIfPresent(path))?.isFile()) continue;
      if (attached === MAX_IMAGES) {
        throw new Error(`a prompt takes at most ${MAX_IMAGES} images.`);
      }
      await checkAllowed(path, session);
      const { part, caption } = await loadImage(path);
      parts.push(note(`Attached ${name}: ${caption}`), part);
      attached++;
    } catch (error) {
      const text = `${name} is not attached: ${messageOf(error)}`;
      session.notify('warning', text);
      parts.push(note(text));
    }
  }
  return parts;
}

/** To name a file at the terminal is to approve it, unless it is a secret. */
async function checkAllowed(
  path: string,
  { permissions, setup, model }: Session,
): Promise<void> {
  const { decision, reason } = await permissions.judge('Read', [
    { kind: 'read', path },
  ]);
  if (decision === 'deny' || (decision === 'ask' && !setup.atTerminal)) {
    throw new Error(`${reason}.`);
  }
  if (!permissions.mayRead(path)) throw new Error('it is a protected file.');
  if (isKnownTextOnly(model.name)) {
    throw new Error(`${model.name} takes text only.`);
  }
}
