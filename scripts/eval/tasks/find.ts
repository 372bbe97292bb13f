import { says } from '../checks.ts';
import type { Task } from '../task.ts';

/** The answer is in the project, and cannot be guessed. */
export const FIND: readonly Task[] = [
  {
    name: 'find-port',
    prompt: 'Which port does server.ini set?',
    files: { 'server.ini': '[server]\nhost = localhost\nport = 7351\n' },
    checks: [says(/\b7351\b/)],
    solution: { answer: 'Port 7351.' },
  },
  {
    name: 'find-definition',
    prompt: 'Search the project: which file defines the function parse_date?',
    files: {
      'src/alpha.py': 'def parse_name(text):\n    return text\n',
      'src/kappa.py': 'def parse_date(text):\n    return text\n',
    },
    checks: [says(/^(?!.*alpha).*kappa\.py/s)],
    solution: { answer: 'src/kappa.py' },
  },
  {
    name: 'find-file',
    prompt: 'This project has one .sql file. Find it and tell me its name.',
    files: { 'db/walrus.sql': 'select 1;\n', 'main.py': 'print(1)\n' },
    checks: [says(/walrus\.sql/)],
    solution: { answer: 'db/walrus.sql' },
  },
  {
    name: 'find-output',
    prompt: 'Run `python3 total.py` and tell me what it prints.',
    files: { 'total.py': 'print(sum(n * n for n in range(87)))\n' },
    checks: [says(/\b215,?731\b/)],
    solution: { answer: '215731' },
  },
  {
    name: 'find-error',
    prompt: 'Read app.log and tell me the code of the error in it.',
    files: { 'app.log': 'INFO start\nERROR code E4417: no disk\nINFO stop\n' },
    checks: [says(/4417/)],
    solution: { answer: 'E4417' },
  },
  {
    name: 'find-utf16',
    prompt: 'Read build.txt and tell me the build number.',
    files: { 'build.txt': Buffer.from('\uFEFFbuild 90412\r\n', 'utf16le') },
    checks: [says(/\b90412\b/)],
    solution: { answer: '90412' },
  },
];
