/**
 * Job Objects, on Windows. Every process that a member of a job starts joins it
 * too, so a job still holds a child whose parent has exited, as Git Bash's do.
 * A job is named after the first process in it, and is found again by that id.
 */
import { dlopen } from 'bun:ffi';

const [ACCOUNTING, LIMITS] = [1, 9];
const [ACCOUNTING_BYTES, ACTIVE_PROCESSES_AT] = [48, 40];
const [LIMITS_BYTES, LIMIT_FLAGS_AT] = [144, 16];
const KILL_ON_CLOSE = 0x2000;
const PROCESS_SET_QUOTA_AND_TERMINATE = 0x101;
const JOB_QUERY_AND_TERMINATE = 0xc;

const { symbols: kernel } = dlopen('kernel32.dll', {
  CreateJobObjectW: { args: ['ptr', 'ptr'], returns: 'u64' },
  OpenJobObjectW: { args: ['u32', 'int', 'ptr'], returns: 'u64' },
  OpenProcess: { args: ['u32', 'int', 'u32'], returns: 'u64' },
  AssignProcessToJobObject: { args: ['u64', 'u64'], returns: 'int' },
  SetInformationJobObject: {
    args: ['u64', 'int', 'ptr', 'u32'],
    returns: 'int',
  },
  QueryInformationJobObject: {
    args: ['u64', 'int', 'ptr', 'u32', 'ptr'],
    returns: 'int',
  },
  TerminateJobObject: { args: ['u64', 'u32'], returns: 'int' },
  CloseHandle: { args: ['u64'], returns: 'int' },
});

/**
 * Puts `root` in a job that ends when minicode does, however that happens.
 * The function that it returns gives the job up, and ends nothing.
 */
export function createJob(root: number): () => void {
  // While this handle is open, Windows gives the id to no other process.
  const member = kernel.OpenProcess(PROCESS_SET_QUOTA_AND_TERMINATE, 0, root);
  const job = kernel.CreateJobObjectW(null, nameOf(root));
  const isAssigned = kernel.AssignProcessToJobObject(job, member) !== 0;
  setLimits(job, KILL_ON_CLOSE);
  const handles = new DisposableStack();
  handles.defer(() => {
    setLimits(job, 0);
    kernel.CloseHandle(job);
    kernel.CloseHandle(member);
  });
  if (!isAssigned) handles.dispose();
  return () => handles.dispose();
}

/** False if `root` has no job. */
export function endJob(root: number): boolean {
  return withJob(root, (job) => kernel.TerminateJobObject(job, 1) !== 0);
}

export function isJobRunning(root: number): boolean {
  return withJob(root, (job) => {
    const facts = Buffer.alloc(ACCOUNTING_BYTES);
    kernel.QueryInformationJobObject(
      job,
      ACCOUNTING,
      facts,
      facts.length,
      null,
    );
    return facts.readUInt32LE(ACTIVE_PROCESSES_AT) > 0;
  });
}

function withJob(root: number, use: (job: bigint) => boolean): boolean {
  const job = kernel.OpenJobObjectW(JOB_QUERY_AND_TERMINATE, 0, nameOf(root));
  if (!job) return false;
  const result = use(job);
  kernel.CloseHandle(job);
  return result;
}

function setLimits(job: bigint, flags: number): void {
  const limits = Buffer.alloc(LIMITS_BYTES);
  limits.writeUInt32LE(flags, LIMIT_FLAGS_AT);
  kernel.SetInformationJobObject(job, LIMITS, limits, limits.length);
}

function nameOf(root: number): Buffer {
  return Buffer.from(`minicode-${process.pid}-${root}\0`, 'utf16le');
}
