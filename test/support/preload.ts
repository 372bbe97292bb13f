import { afterAll, setDefaultTimeout } from 'bun:test';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const root = mkdtempSync(join(tmpdir(), 'minicode-test-'));
process.env.TEST_TEMP = root;
setDefaultTimeout(120_000);
afterAll(() => rmSync(root, { recursive: true, force: true }));
