/** The scripted coding job: find a bug, read it, fix it and run the test. */

interface Project {
  files: Record<string, string>;
  source: string;
  command: string;
}

const POSIX: Project = {
  files: {
    '合计 total.sh': 'total=$((7 - 2))\n',
    'test.sh': '. "./合计 total.sh"\necho "total is $total"\n',
  },
  source: '合计 total.sh',
  command: 'sh test.sh',
};

const WINDOWS: Project = {
  files: {
    'the total.cmd': '@set /a total=7 - 2\r\n',
    'test.cmd': '@call ".\\the total.cmd"\r\n@echo total is %total%\r\n',
  },
  source: 'the total.cmd',
  command: 'cmd.exe "/c .\\test.cmd"',
};

export interface Job extends Project {
  script: unknown[];
}

export function step(name: string, input: object): object {
  return { calls: [{ name, input }] };
}

export function codingJob(windows = process.platform === 'win32'): Job {
  const project = windows ? WINDOWS : POSIX;
  const file_path = project.source;
  const script = [
    step('Grep', { pattern: '7 - 2' }),
    step('Read', { file_path }),
    step('Edit', { file_path, old_string: '7 - 2', new_string: '7 + 2' }),
    step('Bash', { command: project.command }),
    'Fixed.',
  ];
  return { ...project, script };
}

export interface ModelRequest {
  body: { messages: { role: string; content: string }[] };
}

/** What the tools answered, as the model last saw it. */
export function toolResults(requests: ModelRequest[]): string[] {
  const messages = requests.at(-1)?.body.messages ?? [];
  return messages.flatMap(({ role, content }) =>
    role === 'tool' ? content : [],
  );
}

/** The steps of the job that did not give their result. */
export function faultsOf(job: Job, requests: ModelRequest[]): string[] {
  const [grep, read, , bash] = toolResults(requests);
  return [
    !grep?.includes(job.source) && `Grep: ${grep}`,
    !read?.includes('7 - 2') && `Read: ${read}`,
    !bash?.includes('total is 9') && `Bash: ${bash}`,
  ].filter((fault) => fault !== false);
}
