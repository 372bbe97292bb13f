import { expect, test } from 'bun:test';
import { cpSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  projectFolder,
  rememberProject,
} from '../../../src/services/store/projects.ts';
import { tempDir, writeFiles } from '../../support/temp.ts';

const FILES = { 'README.md': 'one', 'src/main.c': 'int main;' };
const OTHER = { 'README.md': 'two', 'src/main.c': 'void main;' };

function known(files = FILES) {
  const [data, cwd] = [tempDir(), writeFiles(join(tempDir(), 'app'), files)];
  const folder = projectFolder(data, cwd);
  expect(readdirSync(data)).toEqual([]);
  mkdirSync(folder, { recursive: true });
  rememberProject(data, cwd, folder);
  const isAt = (path) => projectFolder(data, path) === folder;
  return { cwd, isAt, elsewhere: join(tempDir(), 'app') };
}

test('a copy is the project only once the original is gone', () => {
  const { cwd, isAt, elsewhere } = known();
  cpSync(cwd, elsewhere, { recursive: true });
  expect(isAt(elsewhere)).toBe(false);
  rmSync(cwd, { recursive: true });
  expect(isAt(elsewhere)).toBe(true);
});

test('a renamed folder is recognised, and its successor is not', () => {
  const { cwd, isAt, elsewhere } = known();
  renameSync(cwd, elsewhere);
  expect(isAt(elsewhere)).toBe(true);
  expect(isAt(writeFiles(cwd, OTHER))).toBe(false);
});

test('one name and one layout do not make one project', () => {
  const { cwd, isAt, elsewhere } = known();
  writeFiles(elsewhere, OTHER);
  rmSync(cwd, { recursive: true });
  expect(isAt(elsewhere)).toBe(false);
});

test('a repository is recognised though all its files have changed', () => {
  const git = { '.git/logs/HEAD': '0 1 A <a@b> 1 +0000\tclone\n' };
  const { cwd, isAt, elsewhere } = known({ ...FILES, ...git });
  writeFiles(elsewhere, { ...OTHER, ...git });
  rmSync(cwd, { recursive: true });
  expect(isAt(elsewhere)).toBe(true);
});
