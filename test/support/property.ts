import * as fc from 'fast-check';

/** Checks a property on seeded samples. `check` fails by throwing. */
export const holds = (arbitrary, check, numRuns = 200) =>
  fc.assert(
    fc.asyncProperty(arbitrary, async (value) => void (await check(value))),
    { seed: 11, numRuns },
  );

export const textOf = (pieces, minLength = 0) =>
  fc.string({ unit: fc.constantFrom(...pieces), minLength });
