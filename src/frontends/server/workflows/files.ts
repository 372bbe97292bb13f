import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../../platform/errors.ts';
import { placeFile } from '../../../platform/find-file.ts';
import { isInside, realPath } from '../../../platform/paths.ts';
import { writeFileSafely } from '../../../platform/safe-write.ts';
import {
  decodeText,
  encodeText,
  type TextFormat,
} from '../../../platform/text.ts';
import type { WorkflowFile } from '../../../protocol/workflow.ts';
import type { Config } from '../../../services/config/index.ts';
import { Project } from '../../../services/config/project.ts';
import { MAX_SIZE, TOO_LARGE } from '../../../services/workflow/check.ts';
import {
  type FoundWorkflow,
  findWorkflows,
  parseWorkflow,
  readWorkflowText,
} from '../../../services/workflow/files.ts';
import type { Workflow } from '../../../services/workflow/schema.ts';
import type { Hub } from '../hub.ts';
import { HttpError } from '../route.ts';

const NEW_NAME =
  /^(?!(con|prn|aux|nul|com\d|lpt\d)$)[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/iu;
const UTF8 = { encoding: 'utf-8', bom: false };

type Setting = Pick<Config, 'folders' | 'project' | 'readsFiles'>;

/** Looks at the project anew, as it may have got its `.minicode` since the start. */
export function settingOf({
  config: { folders, readsFiles },
  cwd,
}: Hub): Setting {
  return { folders, readsFiles, project: new Project(cwd, folders) };
}

/** As the command line's list, and also the project's files that others hide. */
export async function listWorkflows(
  setting: Setting,
): Promise<FoundWorkflow[]> {
  const { folders, readsFiles } = setting;
  const project = Object.create(setting.project, { trusted: { value: true } });
  return findWorkflows({ folders, readsFiles, project });
}

/** A name is only ever compared with those listed, so it cannot lead elsewhere. */
async function findWorkflow(
  setting: Setting,
  name: string,
): Promise<FoundWorkflow> {
  const found = (await listWorkflows(setting)).find(
    (one) => one.name === name.toLowerCase(),
  );
  if (found) return found;
  throw new HttpError(404, `There is no workflow "${name}".`);
}

export async function readWorkflow(
  setting: Setting,
  wanted: string,
): Promise<WorkflowFile> {
  const { name, origin, path } = await findWorkflow(setting, wanted);
  const { text, hash } = await load(path);
  const shadowed = !(await findWorkflows(setting)).some(
    (one) => one.path === path,
  );
  return { name, origin, text, hash, shadowed };
}

export async function createWorkflow(
  setting: Setting,
  name: string,
  text: string,
): Promise<void> {
  if (!NEW_NAME.test(name))
    throw new HttpError(
      400,
      'A name has up to 64 letters, digits, - and _, and is not a device name such as "con".',
    );
  if (
    (await listWorkflows(setting)).some(
      (one) => one.name === name.toLowerCase(),
    )
  )
    throw new HttpError(409, `There is already a workflow "${name}".`);
  await store(pathInProject(setting, name), text, UTF8);
}

export async function saveWorkflow(
  setting: Setting,
  name: string,
  text: string,
  hash: string,
): Promise<void> {
  const found = await findWorkflow(setting, name);
  const current = await loadUnchanged(found.path, hash);
  if (text === current.text) return;
  const paths = {
    user: () => found.path,
    project: () => confined(setting, found.path),
    shipped: () => pathInProject(setting, found.name),
  };
  await store(paths[found.origin](), text, current);
}

/** An untrusted project decides what a familiar name runs only for a caller who has read its file. */
export async function workflowToRun(
  setting: Setting,
  name: string,
  hash?: string,
): Promise<{ workflow: Workflow; file: { name: string; hash: string } }> {
  if (hash === undefined && (await readWorkflow(setting, name)).shadowed)
    throw new HttpError(
      409,
      `The project is not trusted, and has its own "${name}". To run it, give its hash.`,
    );
  const found = await findWorkflow(setting, name);
  const loaded = await loadUnchanged(found.path, hash);
  return {
    workflow: parseWorkflow(loaded.text, found.path),
    file: { name: found.name, hash: loaded.hash },
  };
}

type Loaded = TextFormat & { text: string; hash: string };

async function loadUnchanged(path: string, hash?: string): Promise<Loaded> {
  const current = await load(path);
  if (hash === undefined || hash === current.hash) return current;
  throw new HttpError(409, 'The file has changed on disk since it was opened.');
}

async function load(path: string): Promise<Loaded> {
  // Refuses what is too large, or no file.
  await readWorkflowText(path);
  const bytes = await readFile(path);
  return { ...(await decodeText(bytes)), hash: Bun.SHA256.hash(bytes, 'hex') };
}

async function store(
  path: string,
  text: string,
  format: TextFormat,
): Promise<void> {
  const bytes = await encodeText(text, format).catch((error) => {
    throw new HttpError(400, messageOf(error));
  });
  if (bytes.length > MAX_SIZE) throw new HttpError(413, TOO_LARGE);
  await writeFileSafely(path, bytes);
}

function pathInProject(setting: Setting, name: string): string {
  if (!setting.readsFiles)
    throw new HttpError(400, "This server does not read the project's files.");
  const folder = placeFile(setting.project.root, '.minicode', 'workflows');
  return confined(setting, join(folder, `${name}.yaml`));
}

/** A cloned link could otherwise have a save overwrite any file of the user's. */
function confined({ project }: Setting, path: string): string {
  if (isInside(project.root, realPath(path))) return path;
  throw new HttpError(400, `${path} links out of the project.`);
}
