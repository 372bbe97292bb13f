const MAX_TASKS = 500;
const MAX_FAILURES = 2;

export interface Task {
  id: number;
  text: string;
  status: 'open' | 'claimed' | 'done' | 'failed';
  /** While the task is open, the only member that may claim it. */
  owner?: string;
  result?: string;
  failures: number;
}

/** A team's tasks. No method awaits, so two members cannot claim the same one. */
export class Board {
  readonly tasks: Task[] = [];

  add(text: string, owner?: string): Task {
    const id = this.tasks.length + 1;
    if (id > MAX_TASKS)
      throw new Error(`The board is full: it holds ${MAX_TASKS} tasks.`);
    const task: Task = { id, text, owner, status: 'open', failures: 0 };
    this.tasks.push(task);
    return task;
  }

  get(id: number | undefined): Task {
    const task = this.tasks.find((one) => one.id === id);
    if (task) return task;
    throw new Error('Give the "id" of a task. The action "list" shows them.');
  }

  heldBy(member: string): Task[] {
    return this.tasks.filter(
      ({ status, owner }) => status === 'claimed' && owner === member,
    );
  }

  /** What is assigned to a member comes before what anyone may take. */
  nextFor(member: string): Task | undefined {
    const open = this.tasks.filter(({ status }) => status === 'open');
    return (
      open.find(({ owner }) => owner === member) ??
      open.find(({ owner }) => !owner)
    );
  }

  assign(task: Task, member: string): void {
    if (task.status === 'claimed' || task.status === 'done') throw taken(task);
    task.status = 'open';
    task.owner = member;
    task.result = undefined;
  }

  claim(task: Task, member: string): void {
    if (task.status !== 'open' || (task.owner ?? member) !== member)
      throw taken(task);
    task.status = 'claimed';
    task.owner = member;
  }

  complete(task: Task, result: string): void {
    if (task.status === 'done') throw taken(task);
    task.status = 'done';
    task.result = result;
  }

  /** Frees the tasks of a member that failed, but gives up one that keeps failing. */
  release(member: string, reason: string): void {
    for (const task of this.tasks) {
      if (task.owner !== member || task.status === 'done') continue;
      if (task.status === 'claimed') task.failures++;
      task.owner = undefined;
      task.status = task.failures < MAX_FAILURES ? 'open' : 'failed';
      if (task.status === 'failed') task.result = reason;
    }
  }
}

function taken({ id, status, owner }: Task): Error {
  const state = status === 'open' ? 'assigned' : status;
  return new Error(
    `Task ${id} is already ${state}${owner ? ` (${owner})` : ''}.`,
  );
}
