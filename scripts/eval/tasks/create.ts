import { holds, lacks, prints, python } from '../checks.ts';
import type { Task } from '../task.ts';

const NOTES = 'Buy more tea.\n';

/** Files are made, moved or removed. */
export const CREATE: readonly Task[] = [
  {
    name: 'new-function',
    prompt: 'Create square.py with a function square(n) that returns n * n.',
    files: {},
    checks: [python('from square import *; print(square(-7))', '49')],
    solution: { files: { 'square.py': 'def square(n):\n    return n * n\n' } },
  },
  {
    name: 'new-script',
    prompt:
      'Write a shell script greet.sh, so that `sh greet.sh Ann` prints "Hello Ann", and likewise for any name.',
    files: {},
    checks: [prints('sh greet.sh Bo', 'Hello Bo')],
    solution: { files: { 'greet.sh': 'echo "Hello $1"\n' } },
  },
  {
    name: 'new-config',
    prompt: 'Create the file conf/app.json, in which "workers" is 4.',
    files: {},
    checks: [
      python(
        'import json; print(json.load(open("conf/app.json"))["workers"] + 1)',
        '5',
      ),
    ],
    solution: { files: { 'conf/app.json': '{"workers": 4}\n' } },
  },
  {
    name: 'move-file',
    prompt: 'Rename the file notes.txt to notes.md.',
    files: { 'notes.txt': NOTES },
    checks: [holds('notes.md', NOTES), lacks('notes.txt')],
    solution: { files: { 'notes.md': NOTES }, removed: ['notes.txt'] },
  },
];
