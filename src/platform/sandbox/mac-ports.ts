/**
 * macOS has one loopback for all, and a profile cannot tell whose port is whose.
 * So a profile closes, by number, the ports that are in use outside the sandbox.
 */

type Run = (argv: string[]) => Promise<string>;

const run: Run = (argv) =>
  Bun.spawn(argv, { env: {}, stderr: 'ignore', timeout: 5000 }).stdout.text();

export class MacPorts {
  #outside: number[] = [];

  /** `mark` is in the environment of every sandboxed process, and of no other. */
  constructor(
    private readonly mark: string,
    private readonly output: Run = run,
  ) {}

  /** Resolves to nothing if the system does not tell, and no port may then be opened. */
  async inUseOutside(): Promise<number[] | undefined> {
    try {
      const ports = await this.#listening();
      const added = ports?.filter((port) => !this.#outside.includes(port));
      const own = added?.length ? await this.#ownAmong(added) : [];
      const outside = ports?.filter((port) => !own.includes(port));
      this.#outside = outside ?? [];
      return outside;
    } catch {
      return undefined;
    }
  }

  async #listening(): Promise<number[] | undefined> {
    // A list that lacks this port cannot be trusted to have the others.
    using control = Bun.listen({
      hostname: '127.0.0.1',
      port: 0,
      socket: { data() {} },
    });
    const table = await this.output(['/usr/sbin/netstat', '-an', '-p', 'tcp']);
    const rows = table.matchAll(/^tcp\S* +\d+ +\d+ +\S*\.(\d+) .*LISTEN/gm);
    const ports = new Set([...rows].map(([, port]) => Number(port)));
    return ports.delete(control.port) ? [...ports].sort() : undefined;
  }

  /** Those on which only sandboxed processes listen. */
  async #ownAmong(ports: number[]): Promise<number[]> {
    const files = await this.output([
      ...['/usr/sbin/lsof', '-nP', '-Fpn', '-sTCP:LISTEN'],
      `-iTCP:${ports.join()}`,
    ]);
    const owners = await Promise.all(
      files
        .split(/^p/m)
        .slice(1)
        .map(async (fields) => {
          const pid = String(Number.parseInt(fields, 10));
          const ps = ['/bin/ps', '-wwE', '-o', 'command=', '-p', pid];
          return {
            isOwn: (await this.output(ps)).includes(this.mark),
            ports: [...fields.matchAll(/^n.*:(\d+)$/gm)].map(([, port]) =>
              Number(port),
            ),
          };
        }),
    );
    return ports.filter((port) => {
      const there = owners.filter((owner) => owner.ports.includes(port));
      return there.length > 0 && there.every(({ isOwn }) => isOwn);
    });
  }
}
