import { extensionOf, isTeamPath } from './layout.ts';
import { type Hashes, releasedFiles } from './manifest.ts';
import { isTeamChoice, type Records, wasDropped } from './records.ts';

export interface Merge {
  /** The files that the folder is to have. */
  files: Hashes;
  /** Where the team's file, or its deletion, wins over the source. */
  kept: string[];
}

/** Decides each path. `present` holds the hashes of the installed files. */
export function merge(
  installed: Records,
  present: Hashes,
  source: Records,
): Merge {
  const released = releasedFiles(installed.manifest);
  const isKept = (path: string): boolean => {
    if (!isTeamPath(path) || present[path] === source.expected[path])
      return false;
    // Only skills and plugins count as deleted. Other files are restored.
    if (!present[path] && !extensionOf(path)) return false;
    if (present[path] !== installed.expected[path]) return true;
    // The signer may revise what the signer packed.
    if (installed.key && isTeamChoice(source.manifest, path)) return false;
    return (
      present[path] !== released[path] || wasDropped(path, released, present)
    );
  };
  const kept = Object.keys({ ...present, ...source.expected })
    .filter(isKept)
    .sort();
  const files = { ...source.expected };
  for (const path of kept) {
    const hash = present[path];
    if (hash) files[path] = hash;
    else delete files[path];
  }
  return { files, kept };
}
