import {
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { codeOf, UsageError } from '../../platform/errors.ts';
import { createFile } from './files.ts';
import { isPortablePath, isPrivate, UPDATE, UPDATE_WORK } from './layout.ts';
import { parseRecord } from './manifest.ts';

const paths = z.array(
  z.string().refine((path) => isPortablePath(path) && !isPrivate(path)),
);
const planSchema = z.object({ remove: paths, place: paths });
type Plan = z.infer<typeof planSchema>;

/**
 * Changes a folder so that a kill at any point does no harm. New files are
 * staged inside it, and nothing else is touched until the plan is saved. From
 * then on each step is one rename or removal, and can be repeated.
 */
export class UpdateJournal {
  readonly staged: string;
  readonly unpacked: string;
  private readonly work: string;
  private readonly planFile: string;

  constructor(private readonly folder: string) {
    this.work = join(folder, UPDATE_WORK);
    this.staged = join(this.work, 'staged');
    this.unpacked = join(this.work, 'unpacked');
    this.planFile = join(this.work, 'plan.json');
  }

  /** Takes the folder, and says whether it finished an interrupted update. */
  async begin(): Promise<boolean> {
    this.lock();
    const interrupted = existsSync(this.planFile);
    if (interrupted)
      await this.apply(
        parseRecord(
          readFileSync(this.planFile, 'utf8'),
          this.planFile,
          planSchema,
        ),
      );
    for (const path of [this.staged, this.unpacked])
      rmSync(path, { recursive: true, force: true });
    return interrupted;
  }

  async commit(plan: Plan): Promise<void> {
    await this.save(plan);
    await this.apply(plan);
  }

  /** Clears up, unless a saved plan is still to be carried out. */
  end(): void {
    if (existsSync(this.planFile)) return;
    rmSync(this.work, { recursive: true, force: true });
    try {
      rmSync(join(this.folder, UPDATE), { recursive: true, force: true });
    } catch {
      // Windows cannot delete a running executable. The next update will.
    }
  }

  private lock(): void {
    const lock = join(this.work, 'pid');
    const owner = existsSync(lock) ? Number(readFileSync(lock, 'utf8')) : 0;
    if (owner > 0 && owner !== process.pid && isRunning(owner))
      throw new UsageError(
        `Process ${owner} is updating this folder. If it is not, delete ${lock}.`,
      );
    mkdirSync(this.work, { recursive: true });
    writeFileSync(lock, String(process.pid));
  }

  private async save(plan: Plan): Promise<void> {
    const draft = `${this.planFile}.new`;
    rmSync(draft, { force: true });
    await createFile(draft, JSON.stringify(plan));
    renameSync(draft, this.planFile);
  }

  private async apply({ remove, place }: Plan): Promise<void> {
    for (const path of remove) this.remove(path);
    // Where letter case is ignored, a repeated removal could hit a new file.
    await this.save({ remove: [], place });
    for (const path of place) this.place(path);
    rmSync(this.planFile);
  }

  private remove(path: string): void {
    rmSync(join(this.folder, path), { force: true });
    try {
      for (let up = dirname(path); up !== '.'; up = dirname(up))
        rmdirSync(join(this.folder, up));
    } catch {
      // The first folder that still holds something ends the climb.
    }
  }

  private place(path: string): void {
    const [from, to] = [join(this.staged, path), join(this.folder, path)];
    // Windows lets a running program be renamed, but not replaced. Under this
    // name it still starts, should a kill fall between the two renames.
    const aside =
      process.platform === 'win32' && /\.(exe|dll)$/i.test(to)
        ? to.replace(/\.\w+$/, '.old$&')
        : undefined;
    if (existsSync(from)) {
      mkdirSync(dirname(to), { recursive: true });
      if (aside && existsSync(to)) renameSync(to, aside);
      renameSync(from, to);
    }
    if (aside && existsSync(aside))
      renameSync(aside, join(this.folder, UPDATE, crypto.randomUUID()));
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
