import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

export type Files = Record<string, string | Uint8Array>;

/** What an agent left behind. */
export interface Work {
  project: string;
  answer: string;
}

export type Check = (work: Work) => Promise<boolean>;

export interface Task {
  name: string;
  prompt: string;
  files: Files;
  /** The files are committed to git, without which Aider does not see them. */
  committed?: boolean;
  /** All must hold. They are never on disk, so a model cannot edit them. */
  checks: Check[];
  /** One way to pass, which the tests hold the checks against. */
  solution: { files?: Files; removed?: string[]; answer?: string };
}

/** Leaves `project` with the task's files and nothing else. */
export async function layOut(task: Task, project: string): Promise<void> {
  rmSync(project, { recursive: true, force: true });
  mkdirSync(project);
  for (const [name, content] of Object.entries(task.files)) {
    await Bun.write(join(project, name), content);
  }
  if (!task.committed) return;
  const author = ['-c', 'user.name=eval', '-c', 'user.email=eval@localhost'];
  await Bun.$`git init -q && git add . && git ${author} commit -qm Start`
    .cwd(project)
    .quiet();
}

export async function isSolved(task: Task, work: Work): Promise<boolean> {
  for (const check of task.checks) {
    if (!(await check(work))) return false;
  }
  return true;
}
