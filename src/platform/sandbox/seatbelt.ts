import { ancestors } from '../paths.ts';
import { type PathRule, type Plan, ruleAt } from './plan.ts';

/**
 * Left out on purpose: the keychain's services, Launch Services and Apple Events,
 * which start programs outside, and trustd, which fetches what a certificate names.
 */
const SERVICES = `system.opendirectoryd.libinfo system.opendirectoryd.membership
  bsd.dirhelper logd system.logger system.notification_center
  PowerManagement.control fonts FontObjectsServer`;

/** Java and V8 ask about the processor through what counts as a write. */
const BASE = `(version 1)
(deny default)
(allow process-exec process-fork file-read* sysctl-read pseudo-tty)
(allow ipc-posix-sem ipc-posix-shm user-preference-read)
(allow mach-host* iokit-get-properties)
(allow signal process-info* mach-priv-task-port (target same-sandbox))
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow sysctl-write (sysctl-name "kern.grade_cputype") (sysctl-name "kern.tcsm_enable"))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow system-socket (socket-domain AF_UNIX))
(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow file-write-data file-ioctl
  (regex #"^/dev/(null|zero|u?random|ptmx|tty|dtracehelper|stdout|stderr|fd/[0-9]+)$"))
(deny file-read-data (regex #"^/dev/ttys[0-9]+"))
(allow file-read-data file-write* file-ioctl
  (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))`;

export const USER_TEMP = /^\/private\/var\/folders\/[^/]+\/[^/]+\/T$/;
/** Apple's `mktemp` makes these in the user's temp folder, whatever TMPDIR says. */
const MKTEMP = String.raw`(allow file-read-data file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/T/tmp\."))`;
/** The sockets of tmux and the SSH agent are in these. */
const SHARED = ['/private/tmp', '/private/var/tmp'];

/** The profile for macOS's `sandbox-exec`, in which the last rule that matches decides. */
export function seatbeltProfile(plan: Plan, ports: readonly number[]): string {
  const { rules } = plan;
  const foldersAbove = (keep: (rule: PathRule) => boolean): string[] => [
    ...new Set(rules.filter(keep).flatMap(({ path }) => ancestors(path))),
  ];
  // Runtimes list each folder above their own, as they look for settings.
  const listed = foldersAbove(({ access }) => access !== 'hidden');
  // A rule names a path, so moving a folder above it would lift it.
  const pinned = foldersAbove(({ access }) => access !== 'link').filter(
    (path) => ruleAt(rules, path)?.access === 'write',
  );
  return [
    BASE,
    ...SERVICES.split(/\s+/).map(
      (name) => `(allow mach-lookup (global-name "com.apple.${name}"))`,
    ),
    MKTEMP,
    ...networkLines(plan, ports),
    ...rules.flatMap(pathLines),
    ...listed.map((path) => `(allow file-read-data ${only(path)})`),
    ...pinned.map((path) => `(deny file-write-unlink ${only(path)})`),
  ].join('\n');
}

function networkLines(
  { proxyPort, loopback }: Plan,
  ports: readonly number[],
): string[] {
  if (!proxyPort) return [];
  const allowed = [proxyPort, ...ports].map(
    (port) => `(allow network-outbound (remote ip "localhost:${port}"))`,
  );
  if (!loopback) return allowed;
  const { closed, reserved, canary } = loopback;
  return [
    '(allow network-bind network-inbound (local tcp "localhost:*"))',
    '(allow network-outbound (remote tcp "localhost:*"))',
    ...reserved.map(
      (port) => `(deny network-bind (local tcp "localhost:${port}"))`,
    ),
    ...[...new Set([...closed, ...reserved, canary])]
      .filter((port) => port !== proxyPort && !ports.includes(port))
      .map(
        (port) => `(deny network-outbound (remote tcp "localhost:${port}"))`,
      ),
    ...allowed,
  ];
}

function pathLines({ path, access }: PathRule): string[] {
  const where = `(subpath ${JSON.stringify(path)})`;
  if (access === 'link') return [];
  if (access === 'hidden')
    return [
      `(deny file-read-data file-write* ${where})`,
      `(deny network-outbound (remote unix-socket ${where}))`,
      ...(USER_TEMP.test(path) ? [MKTEMP] : []),
    ];
  if (access === 'read')
    return [`(allow file-read-data ${where})`, `(deny file-write* ${where})`];
  const files = `(allow file-read-data file-write* ${where})`;
  if (SHARED.includes(path)) return [files];
  return [
    files,
    `(allow network-bind (local unix-socket ${where}))`,
    `(allow network-outbound (remote unix-socket ${where}))`,
  ];
}

function only(path: string): string {
  return `(literal ${JSON.stringify(path)})`;
}
