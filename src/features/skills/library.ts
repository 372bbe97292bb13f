import { isUtf8 } from 'node:buffer';
import { perSession } from '../../agent/extension.ts';
import { messageOf } from '../../platform/errors.ts';
import { isInside, realPath } from '../../platform/paths.ts';
import { checkSmallFile, decodeUserText } from '../../platform/user-text.ts';
import type { Project } from '../../services/config/project.ts';
import { findStored, readUserFile } from '../../services/storage/user-files.ts';
import { parseSkill, type Skill } from './skill.ts';
import {
  entriesOf,
  projectSources,
  type SkillEntry,
  type SkillSettings,
  type SkillSource,
  shippedSource,
  userSources,
} from './sources.ts';

/** The key of a session's state that holds its `OpenedFolders`. */
export const OPENED_FOLDERS = 'skill-folders';
/** By name, where the model was told that the files of each skill are. */
export type OpenedFolders = Record<string, string>;

export interface LoadedSkills {
  /** The nearest sound one of each name. */
  skills: Skill[];
  broken: { file: string; reason: string; problem: string }[];
}

/** The skills on disk. Every call looks again, so edits need no restart. */
export class Library {
  /** The text of files that are not UTF-8, or why `load` last refused it. */
  private readonly decoded = new Map<string, string | Error>();

  /** The skills of a session's present turn that bar some tools. */
  readonly restricting = perSession(() => new Set<Skill>());

  private projects?: Project[];

  constructor(readonly setting: SkillSettings) {}

  /** From the project's root up to its repository's: those that are trusted, or the others. */
  ofProjects(trusted: boolean): SkillSource[] {
    const { project, readsFiles } = this.setting;
    this.projects ??= [
      project,
      ...(readsFiles ? project.outer().reverse() : []),
    ];
    return this.projects
      .filter((one) => one.trusted === trusted)
      .flatMap(projectSources);
  }

  /** All but the shipped ones. */
  own(): SkillEntry[] {
    return [...this.ofProjects(true), ...userSources(this.setting)].flatMap(
      entriesOf,
    );
  }

  shipped(): SkillEntry[] {
    return entriesOf(shippedSource(this.setting));
  }

  all(): SkillEntry[] {
    return [...this.own(), ...this.shipped()];
  }

  async load(entries = this.all()): Promise<LoadedSkills> {
    const undecoded = new Map<string, Uint8Array>();
    const loaded = this.read(entries, undecoded);
    if (undecoded.size === 0) return loaded;
    for (const [file, bytes] of undecoded)
      this.decoded.set(
        file,
        await decodeUserText(bytes).catch((error) => error),
      );
    return this.read(entries, undecoded);
  }

  /** For callers that cannot wait: other encodings read as at the last `load`. */
  peek(): Skill[] {
    return this.read(this.all(), new Map()).skills;
  }

  /** Throws if the only skills of that name are broken. */
  async find(name: string): Promise<Skill | undefined> {
    const wanted = name.trim().replace(/^\//, '').toLowerCase();
    const { skills, broken } = await this.load(
      this.all().filter((entry) => entry.name === wanted),
    );
    if (!skills[0] && broken[0]) throw new Error(broken[0].problem);
    return skills[0];
  }

  private read(
    entries: SkillEntry[],
    undecoded: Map<string, Uint8Array>,
  ): LoadedSkills {
    const skills = new Map<string, Skill>();
    const broken: LoadedSkills['broken'] = [];
    for (const entry of entries) {
      const { name, path, source } = entry;
      if (skills.has(name)) continue;
      const file =
        source.kind === 'skill' ? findStored(path, 'SKILL.md') : path;
      if (!file) continue;
      try {
        if (entry.problem) throw new Error(entry.problem);
        if (source.root) this.checkLink(file, source.root);
        skills.set(name, parseSkill(entry, file, this.text(file, undecoded)));
      } catch (error) {
        const reason = messageOf(error);
        broken.push({ file, reason, problem: `Skipped ${file}: ${reason}.` });
      }
    }
    return { skills: [...skills.values()], broken };
  }

  private text(file: string, undecoded: Map<string, Uint8Array>): string {
    const { bytes } = readUserFile(file, checkSmallFile);
    if (isUtf8(bytes) && !bytes.includes(0)) return bytes.toString();
    undecoded.set(file, bytes);
    const text = this.decoded.get(file) ?? '';
    if (text instanceof Error) throw text;
    return text;
  }

  /** A cloned link could otherwise send any file of the user's to the model. */
  private checkLink(file: string, root: string): void {
    const target = realPath(file);
    if (!isInside(root, target)) throw new Error('it links out of the project');
    if (!/\.md$/i.test(target))
      throw new Error('it links to a file that is not Markdown');
  }
}
