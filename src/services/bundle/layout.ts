import {
  KEPT,
  MANIFEST,
  PUBLIC_KEY,
  SIGNATURE,
  TEAM_SETTINGS,
} from '../config/signed-folder.ts';

export { KEPT, MANIFEST, PUBLIC_KEY, SIGNATURE };

/** The files that describe a folder, and that no manifest lists. */
export const RECORDS = [MANIFEST, SIGNATURE, PUBLIC_KEY, KEPT];
export const UPDATE = '.update';
/** Exists for as long as an update is unfinished. */
export const UPDATE_WORK = `${UPDATE}/work`;

const LITTER_FILE =
  /^(\._.*|\.DS_Store|Thumbs\.db|desktop\.ini|\.directory|\.metadata_never_index)$/i;
const LITTER_FOLDER =
  /^(System Volume Information|\$RECYCLE\.BIN|FOUND\.\d+|LOST\.DIR|lost\+found|__MACOSX|\.(Trashes|Trash(-\d+)?|Spotlight-V100|fseventsd|TemporaryItems|DocumentRevisions-V100))$/i;

/** What operating systems leave on a stick. Such folders lie only at its top. */
export function isLitter(path: string, { isFolder = false } = {}): boolean {
  return isFolder
    ? LITTER_FOLDER.test(path)
    : LITTER_FILE.test(path.slice(path.lastIndexOf('/') + 1));
}

/** Whether `path` stays below its folder, and names a file, on every system. */
export function isPortablePath(path: string): boolean {
  return path
    .split('/')
    .every(
      (name) =>
        !/^$|[. ]$|[\\:*?"<>|\p{Cc}]|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/iu.test(
          name,
        ),
    );
}

export function isPrivate(path: string): boolean {
  return /^(data|\.update)(\/|$)/i.test(path);
}

/** The folder of the skill or plugin that `path` is part of, with a last slash. */
export function extensionOf(path: string): string | undefined {
  return /^(skills|plugins)\/[^/]+\/?/.exec(path)?.[0];
}

/** Whether a team may have its own file at `path`. All else is the program. */
export function isTeamPath(path: string): boolean {
  return (
    TEAM_SETTINGS.some((name) => name.toLowerCase() === path.toLowerCase()) ||
    /^(skills|plugins|models|knowledge|certs|vendor\/(llama\.cpp|lsp))\//i.test(
      path,
    )
  );
}

/** Known by name, since a copy from a stick may have lost its run bits. */
export function isProgramPath(path: string): boolean {
  return /(^|\/)(minicode(\.sh|\.command)?|rg|llama-server)$|^vendor\/lsp\/(?!any\/)[^/]+\/[^/]+\/(bin\/)?[a-z-]+$/.test(
    path,
  );
}
