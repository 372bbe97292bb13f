import { type Filter, ProjectSecrets, type Rights } from './project-secrets.ts';

export type { Filter };

export class OutputFilters extends ProjectSecrets {
  override filtersFor(
    command: string,
    rights: Rights & { signal: AbortSignal },
  ): Promise<Filter[]> {
    return super.filtersFor(command, rights);
  }
}
