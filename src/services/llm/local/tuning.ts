import { availableParallelism, cpus } from 'node:os';
import type { Environment } from '../../../platform/host.ts';

/**
 * Drafts come from text that is already in the context, so code that is copied
 * gets faster and prose no slower. docs/stick-model.md has the measurements.
 * An older build refuses these, and is then started without them.
 */
export const TUNED_OPTIONS = [
  ['--spec-type', 'ngram-simple'],
  ['--spec-ngram-simple-size-n', '5', '--spec-ngram-simple-size-m', '15'],
  // The server notices Esc, and reports its progress, only between batches.
  ['--batch-size', '512', '--no-warmup'],
].flat();

export const CPU_ONLY = ['--device', 'none', '--n-gpu-layers', '0'];

const GPU =
  /\b(ggml_)?(cuda|vulkan|rocm|hip|sycl|metal|mtl|opencl|musa)(\d|_|\b)/i;
const FEATURES = /system_info:.*/;
const VECTORS: Readonly<Record<string, string>> = {
  x64: 'AVX2',
  arm64: 'NEON',
};

/** Defaults that the user's own variables override, and that any build accepts. */
export function tunedEnvironment(): Environment {
  const allowed = availableParallelism();
  return {
    // Only at this level does the server name its devices and instructions.
    LLAMA_ARG_LOG_VERBOSITY: '4',
    // By default a thread spins for milliseconds on one that another program has displaced.
    GOMP_SPINCOUNT: '3000',
    // llama.cpp counts the machine's cores, even in a container that has fewer.
    ...(allowed < cpus().length && { LLAMA_ARG_THREADS: String(allowed) }),
  };
}

export function namesGpu(log: string): boolean {
  return GPU.test(log);
}

/** From the log of the server's start. */
export function vectorWarning(
  log: string,
  arch: string = process.arch,
): string | undefined {
  const features = FEATURES.exec(log)?.[0];
  const wanted = VECTORS[arch];
  if (!features || !wanted || features.includes(`${wanted} = 1`))
    return undefined;
  return `This llama-server runs without ${wanted}, so it is several times slower. If the CPU has ${wanted}, use a build from llama.cpp's own releases.`;
}
