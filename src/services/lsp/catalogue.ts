/** The language servers that minicode looks for, and how the user's own join them. */
import { existsSync } from 'node:fs';
import { extname, join } from 'node:path';
import type { ProgramName } from '../code/programs.ts';
import type { LspServerSettings, LspSettings } from '../config/code-schema.ts';
import { uriOf } from './positions.ts';

export interface ServerSpec
  extends Omit<LspServerSettings, 'command' | 'extensions'> {
  /** As the user knows it, and as `lsp` in the settings names it. */
  name: string;
  program: ProgramName;
  /** `temp` is a folder of its own, which is removed when it ends. */
  args(temp: string): string[];
  /** Without the dot, in lower case. */
  extensions: string[];
  /** The project files that it must hear of, beside the sources. */
  projectFiles?: string[];
  /** It is started in the outermost folder that has one of these, not in the working one. */
  rootMarkers?: string[];
  /** Files below different ones of these are not checked together. */
  projectMarker?: string;
  /** The most files that it is given at once. */
  maxOpen?: number;
  /** It reports errors through TypeScript's own protocol, or speaks nothing else. */
  tsserver?: 'inside' | 'only';
  /** It gives wrong answers until it says that the project is loaded. */
  announcesReady?: boolean;
  /** It looks at a file's includes again only when the file is opened again. */
  reopens?: boolean;
  /** Its `initializationOptions`, where they depend on the project. */
  optionsFor?(root: string, firstFile: string): object;
  /** The diagnostic by which it says that it has no project, and so would miss errors and uses. */
  withoutProject?: RegExp;
  isConfigured?: boolean;
}

const TYPESCRIPT = {
  extensions: ['ts', 'tsx', 'mts', 'cts', 'js', 'jsx', 'mjs', 'cjs'],
  projectFiles: ['[tj]sconfig*.json', 'package.json'],
};
const PYTHON = {
  extensions: ['py', 'pyi'],
  projectFiles: ['pyproject.toml', 'pyrightconfig.json', 'ty.toml'],
};
const JAVA_BUILDS = ['pom.xml', 'build.gradle', 'build.gradle.kts'];

/** For each extension, the first that is installed and starts is used. */
const KNOWN: readonly ServerSpec[] = [
  {
    ...TYPESCRIPT,
    name: 'tsc',
    program: { name: 'tsc', npm: 'typescript', version: /^([7-9]|\d\d)\./ },
    args: () => ['--lsp', '--stdio'],
    projectMarker: 'tsconfig.json',
    settings: { typescript: { disableAutomaticTypeAcquisition: true } },
  },
  {
    ...TYPESCRIPT,
    name: 'typescript-language-server',
    program: {
      name: 'typescript-language-server',
      needsNode: true,
    },
    args: () => ['--stdio'],
    initializationOptions: {
      disableAutomaticTypingAcquisition: true,
      // The syntax server answers before the project is loaded, and so wrongly.
      tsserver: { useSyntaxServer: 'never' },
    },
    tsserver: 'inside',
  },
  {
    ...TYPESCRIPT,
    name: 'tsserver',
    program: { name: 'tsserver', npm: 'typescript', version: /^[4-6]\./ },
    args: () => [
      '--disableAutomaticTypingAcquisition',
      '--suppressDiagnosticEvents',
    ],
    tsserver: 'only',
  },
  {
    ...PYTHON,
    name: 'basedpyright',
    program: { name: 'basedpyright-langserver', npm: 'basedpyright' },
    args: () => ['--stdio'],
    // Its own default calls matters of style errors. A project's setting wins.
    settings: { basedpyright: { analysis: { typeCheckingMode: 'standard' } } },
  },
  {
    ...PYTHON,
    name: 'pyright',
    program: { name: 'pyright-langserver', npm: 'pyright' },
    args: () => ['--stdio'],
    settings: { python: { analysis: { autoSearchPaths: true } } },
  },
  { ...PYTHON, name: 'ty', program: { name: 'ty' }, args: () => ['server'] },
  {
    name: 'gopls',
    program: { name: 'gopls' },
    args: () => [],
    extensions: ['go'],
    projectFiles: ['go.mod', 'go.sum', 'go.work'],
    initializationOptions: { pullDiagnostics: true },
  },
  {
    name: 'rust-analyzer',
    program: { name: 'rust-analyzer' },
    args: () => [],
    extensions: ['rs'],
    projectFiles: ['Cargo.toml', 'Cargo.lock'],
    rootMarkers: ['Cargo.toml'],
    // `cargo check` reads the disk, so it could not tell old errors from new.
    initializationOptions: {
      checkOnSave: false,
      // These find names that do not resolve.
      diagnostics: { experimental: { enable: true } },
      cachePriming: { enable: false },
    },
    announcesReady: true,
  },
  {
    name: 'clangd',
    program: { name: 'clangd' },
    args: () => ['--use-dirty-headers', '--clang-tidy=false', '--log=error'],
    extensions: ['c', 'h', 'cc', 'cpp', 'cxx', 'hh', 'hpp', 'hxx'],
    projectFiles: ['compile_commands.json', 'compile_flags.txt'],
    maxOpen: 24,
    reopens: true,
  },
  {
    name: 'jdtls',
    program: { name: 'jdtls' },
    args: (temp) => [
      '--jvm-arg=-Djava.import.generatesMetadataFilesAtProjectRoot=false',
      `--jvm-arg=-Djava.io.tmpdir=${temp}`,
      // It asks gradle.org for a list of versions, unless no name resolves.
      `--jvm-arg=-Djdk.net.hosts.file=${join(temp, 'no-hosts')}`,
      ...['-configuration', join(temp, 'jdtls-config')],
      ...['-data', join(temp, 'jdtls-data')],
    ],
    extensions: ['java'],
    projectFiles: JAVA_BUILDS,
    rootMarkers: JAVA_BUILDS,
    optionsFor: javaOptions,
    announcesReady: true,
    withoutProject: /is a non-project file|is not on the classpath/,
    timeout: 60,
  },
];

function javaOptions(root: string, firstFile: string): object {
  const offline = { enabled: true };
  // Maven's import is built in, while Gradle's needs an installed Gradle.
  const gradle = {
    enabled: !existsSync(join(root, 'pom.xml')),
    offline,
    wrapper: { enabled: false },
  };
  return {
    // Without a build file, it works out the source folder from this.
    triggerFiles: [uriOf(firstFile)],
    settings: {
      // A build would write class files into the project.
      java: {
        autobuild: { enabled: false },
        import: { maven: { offline }, gradle },
      },
    },
  };
}

const LANGUAGE_IDS: Readonly<Record<string, string>> = {
  ts: 'typescript',
  mts: 'typescript',
  cts: 'typescript',
  tsx: 'typescriptreact',
  js: 'javascript',
  mjs: 'javascript',
  cjs: 'javascript',
  jsx: 'javascriptreact',
  py: 'python',
  pyi: 'python',
  rs: 'rust',
  h: 'c',
  cc: 'cpp',
  cxx: 'cpp',
  hh: 'cpp',
  hpp: 'cpp',
  hxx: 'cpp',
  cs: 'csharp',
  rb: 'ruby',
  kt: 'kotlin',
  sh: 'shellscript',
};

/** The user's servers, and then the known ones for the extensions that those leave. */
export function serverSpecs(
  layers: readonly (LspSettings | undefined)[],
): ServerSpec[] {
  if (layers.findLast((one) => one !== undefined) === false) return [];
  // The layers come weakest first, and the strongest server for an extension is tried first.
  const settings: Exclude<LspSettings, false> = Object.assign({}, ...layers);
  const configured = Object.entries(settings)
    .reverse()
    .flatMap(([name, entry]) => (entry ? [configuredSpec(name, entry)] : []));
  const taken = new Set(configured.flatMap(({ extensions }) => extensions));
  const known = KNOWN.filter(({ name }) => !(name in settings)).map((spec) => ({
    ...spec,
    extensions: spec.extensions.filter((one) => !taken.has(one)),
  }));
  return [...configured, ...known];
}

/** The names that are turned off, but are no server's: most likely slips of the pen. */
export function unknownNames(
  layers: readonly (LspSettings | undefined)[],
): string[] {
  const entries = layers.flatMap((one) => Object.entries(one || {}));
  const names = [
    ...KNOWN.map(({ name }) => name),
    ...entries.flatMap(([name, entry]) => (entry ? name : [])),
  ];
  return entries.map(([name]) => name).filter((name) => !names.includes(name));
}

function configuredSpec(
  name: string,
  { command: [program = '', ...args], extensions, ...rest }: LspServerSettings,
): ServerSpec {
  // A known server needs the same care when the user says where it is.
  const known = KNOWN.find((one) =>
    [program, args[0]].some(
      (word) => word?.split(/[\\/]/).at(-1) === one.program.name,
    ),
  );
  return {
    ...known,
    ...rest,
    name,
    program: { name: program },
    args: () => args,
    extensions: extensions.map((one) => one.replace('.', '').toLowerCase()),
    isConfigured: true,
  };
}

export function extensionOf(path: string): string {
  return extname(path).slice(1).toLowerCase();
}

export function languageIdOf(path: string, spec: ServerSpec): string {
  const extension = extensionOf(path);
  return spec.languageId ?? LANGUAGE_IDS[extension] ?? extension;
}
