import { expect, test } from 'bun:test';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import {
  decodeChunks,
  decodeText,
  encodeText,
  readTextFile,
} from '../../src/platform/text.ts';
import { tempDir } from '../support/temp.ts';

const CHINESE = '// 计算所有订单的总金额\nint total;\n';

test.each([
  ['utf-8', false, CHINESE],
  ['utf-8', true, CHINESE],
  ['utf-8', false, ''],
  ['utf-16le', true, CHINESE],
  ['utf-16be', true, CHINESE],
  ['utf-16le', false, 'hello\nworld\n'],
  ['utf-32be', true, CHINESE],
  ['gbk', false, CHINESE],
  ['shift_jis', false, '// 日本語のコメントです\n'],
  ['windows-1251', false, '// привет, это комментарий\n'],
  ['windows-1252', false, 'Le café est très populaire\n'],
])('%s (BOM: %p) is read and saved unchanged', async (encoding, bom, text) => {
  const bytes = iconv.encode(text, encoding, { addBOM: bom });
  const decoded = await decodeText(bytes);
  expect(decoded).toMatchObject({ text, bom });
  expect(await encodeText(text, decoded)).toEqual(bytes);
  expect(await readTextFile(join(tempDir({ a: bytes }), 'a'))).toBe(text);
});

test('an encoding that shows only late in the file is found', async () => {
  const text = 'int a;\n'.repeat(50_000) + CHINESE;
  expect((await decodeText(iconv.encode(text, 'gbk'))).text).toBe(text);
});

test.each([
  ['gbk', '初始化数据库连接'],
  ['big5', '計算所有訂單的總金額'],
  ['shift_jis', '合計金額を計算する'],
  ['euc-jp', '合計金額を計算する'],
  ['euc-kr', '주문 합계를 계산합니다'],
  ['koi8-r', 'вычисляет общую сумму'],
  ['windows-1252', 'Größe der Datei prüfen'],
])('one %s comment in English code is read', async (encoding, comment) => {
  const code = 'const total = orders.reduce(addPrice, 0);\n'.repeat(100);
  const text = `${code}// ${comment}\n${code}`;
  expect((await decodeText(iconv.encode(text, encoding))).text).toBe(text);
});

test('a character that the encoding lacks is refused by name', async () => {
  const format = { encoding: 'windows-1252', bom: false };
  await expect(encodeText('café 😀', format)).rejects.toThrow('"😀"');
});

test.each(['utf-8', 'gbk'])('%s split inside a character', async (encoding) => {
  const bytes = iconv.encode(`plain\n${CHINESE.repeat(9)}总`, encoding);
  async function* chunks() {
    yield* [bytes.subarray(0, 6), bytes.subarray(6, -1), bytes.subarray(-1)];
  }
  const pieces = await Array.fromAsync(decodeChunks(chunks()));
  expect(pieces.join('')).toBe(`plain\n${CHINESE.repeat(9)}总`);
});

test('UTF-8 loads neither library', () => {
  const module = Bun.resolveSync('../../src/platform/text.ts', import.meta.dir);
  const script = `
    const text = await import(${JSON.stringify(module)});
    const loaded = () => Object.keys(require.cache).some((name) => /jschardet|iconv/.test(name));
    await text.encodeText('é', await text.decodeText(Buffer.from('é')));
    const early = loaded();
    await text.decodeText(Buffer.from([99, 97, 102, 0xe9, 10]));
    console.log(JSON.stringify([early, loaded()]));`;
  const { stdout } = Bun.spawnSync([process.execPath, '-e', script]);
  expect(JSON.parse(stdout.toString())).toEqual([false, true]);
});
