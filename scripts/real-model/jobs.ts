export interface Job {
  name: string;
  prompt: string;
  files: Record<string, string>;
  /** Text that is not in the prompt, so only a call that ran can return it. */
  proof: RegExp;
  isSolved(answer: string, project: string): boolean;
}

const ADD_TEST = `. ./add.sh
if [ "$(add 2 3)" = 5 ]; then echo PASS; else echo "FAIL: add 2 3 gave $(add 2 3)"; exit 1; fi
`;

export const JOBS: readonly Job[] = [
  {
    name: 'read',
    prompt: 'Read the file notes.txt and tell me the code word in it.',
    files: { 'notes.txt': 'The code word is marmalade.\n' },
    proof: /marmalade/,
    isSolved: (answer) => /marmalade/i.test(answer),
  },
  {
    name: 'run',
    prompt: 'Run the command `sh total.sh` and tell me what it prints.',
    files: { 'total.sh': 'echo $((1234 * 567))\n' },
    proof: /699678/,
    isSolved: (answer) => /699,?678/.test(answer),
  },
  {
    name: 'fix',
    prompt:
      'The test `sh test.sh` fails. Read add.sh, fix the bug in it, and run the test.',
    files: {
      'add.sh': 'add() {\n  echo $(($1 - $2))\n}\n',
      'test.sh': ADD_TEST,
    },
    proof: /\$1 - \$2|gave -1/,
    // The original test, in case the model has changed its copy.
    isSolved: (_answer, project) =>
      Bun.spawnSync(['sh', '-c', ADD_TEST], { cwd: project, timeout: 5000 })
        .success,
  },
];
