import { expect, test } from 'bun:test';
import { wantsPlan } from '../../../src/services/intent/plan.ts';

test.each([
  ['Add a review page.', true, true],
  ['We need caching for the list endpoint', true, true],
  ['How should we split this module?', true, true],
  ['Review the code, and give me a migration plan.', true, true],
  ['Review the diff and fix what is wrong.', true, false],
  ['Review this change for bugs.', false, false],
  ['Do a code review of the last commit', false, false],
  ['Review the plan in docs/next.md', false, false],
  ['What does parse() return?', false, false],
  ['请审查这次提交', false, false],
])('%s', (prompt, attended, unattended) => {
  expect(wantsPlan(prompt, true)).toBe(attended);
  expect(wantsPlan(prompt, false)).toBe(unattended);
});
