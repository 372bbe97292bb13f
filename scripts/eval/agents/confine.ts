/**
 * The command line that runs `argv`, from the folder `installed`, with only
 * `folder` writable. Linux only.
 */
export function confined(
  argv: readonly string[],
  folder: string,
  installed: string,
): string[] {
  return [
    ...['bwrap', '--die-with-parent', '--unshare-pid', '--cap-drop', 'ALL'],
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ...['--tmpfs', '/tmp', '--tmpfs', '/run', '--bind', folder, folder],
    ...['--ro-bind', installed, installed],
    ...argv,
  ];
}
