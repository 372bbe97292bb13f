import { dirname } from 'node:path';
import {
  call,
  executable,
  finished,
  greenFolder,
  machine,
} from './minicode.ts';

const NOBODY = ['--reuid=65534', '--regid=65534', '--clear-groups'];
const asNobody = ['setpriv', ...NOBODY];
/** As in a container: without the capability, root gets no namespace. */
const withoutNamespaces = ['setpriv', '--bounding-set=-sys_admin'];

/** Each process asks for Landlock's ABI in its first such call, and strace forges the answer. */
const faking = (...injections) => [
  ...['strace', '-f', '-qq', '-o', '/dev/null', '--seccomp-bpf'],
  ...['-e', 'trace=landlock_create_ruleset,pidfd_getfd'],
  ...injections.flatMap((one) => ['-e', `inject=${one}`]),
];
const abi = (number) => `landlock_create_ruleset:retval=${number}:when=1`;

/** The machines that users have. `wrap` starts minicode, which needs root. */
export const MACHINES = [
  { name: 'bubblewrap', backend: 'bubblewrap', wrap: [] },
  {
    name: 'bubblewrap, no Landlock, ordinary user',
    backend: 'bubblewrap',
    wrap: [...faking('landlock_create_ruleset:error=ENOSYS'), ...asNobody],
  },
  { name: 'Landlock, ordinary user', backend: 'landlock', wrap: asNobody },
  { name: 'Landlock ABI 2', backend: 'landlock', wrap: faking(abi(2)) },
  {
    name: 'Landlock without namespaces',
    backend: 'landlock',
    wrap: withoutNamespaces,
    shared: true,
  },
  {
    name: 'Landlock ABI 3 as in Docker',
    backend: 'landlock',
    wrap: [...faking(abi(3), 'pidfd_getfd:error=EPERM'), ...withoutNamespaces],
    shared: true,
  },
];

/**
 * The compiled program under `-p`, with the test in the model's place: `bash`
 * and `use` make one call, and resolve to its result. Use with `await using`.
 */
export function driven({
  wrap = [],
  backend,
  args = [],
  sandbox,
  config,
  prepare,
  ...rest
}) {
  let next = Promise.withResolvers();
  let result = Promise.withResolvers();
  const box = machine({
    ...rest,
    config: { ...config, sandbox: { backend, ...sandbox } },
    async script(request, index) {
      if (index > 0) result.resolve(request.lastResult);
      const step = await next.promise;
      next = Promise.withResolvers();
      return step;
    },
  });
  /** Runs a command as the user would, beside minicode. */
  const outside = (command) => {
    const user = wrap.includes(NOBODY[0]) ? asNobody : [];
    const done = Bun.spawnSync([...user, 'sh', '-ec', command], {
      cwd: box.cwd,
      env: box.env,
    });
    if (!done.success) throw new Error(`${command}: ${done.stderr}`);
    return done.stdout.toString().trim();
  };
  if (wrap.includes(NOBODY[0])) {
    Bun.spawnSync([
      'chmod',
      'o+x',
      process.env.TEST_TEMP,
      dirname(greenFolder()),
    ]);
    Bun.spawnSync(['chown', '-R', '65534:65534', box.cwd, box.home, box.data]);
  }
  if (prepare) outside(prepare);
  const given = typeof args === 'function' ? args(box) : args;
  const [program, ...words] = [
    ...wrap,
    executable(),
    '-p',
    'go',
    '--no-check',
    '--max-turns',
    '500',
    ...given,
  ];
  const child = box.spawn(words, { executable: program });
  const ended = finished(child);
  const use = (name, input) => {
    result = Promise.withResolvers();
    next.resolve(call(name, input));
    const died = ended.then(({ stderr }) => Promise.reject(new Error(stderr)));
    return Promise.race([result.promise, died]);
  };
  const end = () => {
    next.resolve('done');
    return ended;
  };
  return {
    ...box,
    child,
    outside,
    use,
    end,
    bash: async (command, more) =>
      (await use('Bash', { command, ...more })).replace(
        /\n+\[Changed: .*\]$/s,
        '',
      ),
    async [Symbol.asyncDispose]() {
      await end();
      box[Symbol.dispose]();
    },
  };
}

/** A service of the user's on loopback, which counts its visitors. Use with `using`. */
export function service(options = { hostname: '127.0.0.1', port: 0 }) {
  const seen = [];
  const server = Bun.serve({
    ...options,
    fetch(request) {
      seen.push(request);
      return new Response('reached');
    },
  });
  return {
    port: server.port,
    url: `http://127.0.0.1:${server.port}`,
    seen,
    [Symbol.dispose]: () => server.stop(true),
  };
}
