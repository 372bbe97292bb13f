import type { Session } from '../../../agent/session.ts';
import type { ImagePart } from '../../../protocol/message.ts';

/** The images that were pasted into drafts. A marker in the text stands for each. */
export class PastedImages {
  private readonly images = new Map<string, ImagePart>();

  /** Resolves to the marker of the clipboard's image. */
  async takeFromClipboard({ cwd, model, setup }: Session): Promise<string> {
    const { readClipboardImage } = await import(
      '../../../platform/clipboard.ts'
    );
    const { decodeImage, isKnownTextOnly } = await import(
      '../../../services/documents/image.ts'
    );
    const bytes = await readClipboardImage({ env: setup.host.commandEnv, cwd });
    if (!bytes) throw new Error('The clipboard holds no image.');
    if (isKnownTextOnly(model.name))
      throw new Error(`${model.name} takes text only.`);
    const { part } = await decodeImage(bytes, 'The pasted image');
    const marker = `[Image ${this.images.size + 1}]`;
    this.images.set(marker, part);
    return marker;
  }

  /** Deleting a marker leaves its image out. */
  in(text: string): ImagePart[] {
    return [...this.images].flatMap(([marker, part]) =>
      text.includes(marker) ? part : [],
    );
  }
}

/** A marker from an earlier run would name another image, or none. */
export function withoutMarkers(text: string): string {
  return text.replace(/\[Image \d+\] ?/g, '');
}
