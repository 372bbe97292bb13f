import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** An npm registry on loopback that serves the packages in these folders. Use with `using`. */
export function registry(folders: string[], hostname = '127.0.0.1') {
  const packages = folders.map((folder) => ({
    folder,
    manifest: JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')),
  }));
  const server = Bun.serve({
    hostname,
    port: 0,
    fetch(request) {
      const { origin, pathname } = new URL(request.url);
      const index = /^\/-\/(\d+)\.tgz$/.exec(pathname)?.[1];
      if (index) {
        const { folder } = packages[Number(index)];
        const tar = [
          'tar',
          'cz',
          '--exclude=./node_modules',
          '--transform=s,^\\.,package,',
          '-C',
          folder,
          '.',
        ];
        return new Response(Bun.spawn(tar).stdout);
      }
      const name = decodeURIComponent(pathname.slice(1));
      const versions = packages.flatMap(({ manifest }, at) =>
        manifest.name === name
          ? [
              [
                manifest.version,
                { ...manifest, dist: { tarball: `${origin}/-/${at}.tgz` } },
              ],
            ]
          : [],
      );
      if (versions.length === 0) return new Response('{}', { status: 404 });
      return Response.json({
        name,
        'dist-tags': { latest: versions[0][0] },
        versions: Object.fromEntries(versions),
      });
    },
  });
  return { port: server.port, [Symbol.dispose]: () => server.stop(true) };
}
