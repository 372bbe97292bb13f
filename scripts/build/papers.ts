import { version } from '../../package.json';
import {
  type Component,
  componentsOf,
  LINKED_LICENSES,
  standardText,
} from './components.ts';
import type { Files } from './config.ts';
import type { Executable } from './executable.ts';

/** The README, third-party notices and SBOM of a folder. */
export function papersFor(executables: Executable[]): Files {
  const components = componentsOf(executables.flatMap(({ inputs }) => inputs));
  return {
    'README.txt': readme(executables.map(({ target }) => target.name)),
    'THIRD-PARTY-NOTICES.txt': notices(components),
    'sbom.cdx.json': sbom(components),
  };
}

const GATEKEEPER = `
macOS marks what is downloaded, and Gatekeeper then refuses to run it, because
minicode is not notarised. If you trust this folder, remove the mark once:

  xattr -dr com.apple.quarantine PATH/TO/THIS/FOLDER
`;

function readme(targets: string[]): string {
  const ways = Object.entries({
    windows: 'Windows:  PATH\\TO\\minicode.cmd',
    darwin: 'macOS:    sh PATH/TO/minicode.sh',
    linux: 'Linux:    sh PATH/TO/minicode.sh',
  })
    .filter(([os]) => targets.some((name) => name.startsWith(os)))
    .map(([, way]) => `  ${way}`);
  return `minicode ${version}, the coding agent you can carry
For ${targets.join(', ')}

There is nothing to install. Open a terminal in your project and run:

${ways.join('\n')}

The first start asks for a model. Add --help for the options, "doctor" to
check your set-up, "doctor --self-test" to prove minicode on this machine, or
"verify" to check this folder's files.
${targets.some((name) => name.startsWith('darwin')) ? GATEKEEPER : ''}
Your settings and sessions are kept in data/, in this folder.
Licences are in THIRD-PARTY-NOTICES.txt, and the parts list in sbom.cdx.json.
`;
}

function notices(components: Component[]): string {
  const section = (title: string, text: string): string =>
    `${'='.repeat(78)}\n${title}\n\n${text.trim()}\n`;
  return [
    'minicode includes the following software.\n',
    ...components.map((one) =>
      section(`${one.name} ${one.version} (${one.license})`, one.notice),
    ),
    ...LINKED_LICENSES.map((id) =>
      section(
        `${id}: the standard text, for Bun, ripgrep and what they link`,
        standardText(id),
      ),
    ),
  ].join('\n');
}

/** With no time stamp or serial number, so that a build can be repeated. */
function sbom(components: Component[]): string {
  const bom = {
    bomFormat: 'CycloneDX',
    specVersion: '1.5',
    version: 1,
    metadata: { component: { type: 'application', name: 'minicode', version } },
    components: components.map(({ name, version, license, purl }) => ({
      type: 'library',
      'bom-ref': purl,
      name,
      version,
      purl,
      licenses: [{ expression: license }],
    })),
  };
  return `${JSON.stringify(bom, null, 2)}\n`;
}
