import { encode } from 'iconv-lite';
import { holds, python } from '../checks.ts';
import type { Task } from '../task.ts';

const crlf = (retries: number): string =>
  `[net]\r\nretries=${retries}\r\ndelay=10\r\n`;
const gbk = (seconds: number): Uint8Array =>
  encode(`# 连接服务器的超时时间，单位是秒\ntimeout=${seconds}\n`, 'gbk');
const makefile = (level: string): string =>
  `app: main.c\n\tcc ${level} -o app main.c\n`;
const readme = (word: string): string =>
  `# Mailer\n\nIt can ${word} mail.\nIt is small.\n`;

/** One value changes, and the rest of the file must stay as it was. */
export const EDIT: readonly Task[] = [
  {
    name: 'edit-json',
    prompt: 'In settings.json, change "debug" from false to true.',
    files: { 'settings.json': '{\n  "name": "shop",\n  "debug": false\n}\n' },
    checks: [
      python(
        'import json; print(sorted(json.load(open("settings.json")).items()))',
        "[('debug', True), ('name', 'shop')]",
      ),
    ],
    solution: { files: { 'settings.json': '{"name":"shop","debug":true}' } },
  },
  {
    name: 'edit-typo',
    prompt: 'In README.md, replace "recieve" with "receive".',
    files: { 'README.md': readme('recieve') },
    checks: [holds('README.md', readme('receive'))],
    solution: { files: { 'README.md': readme('receive') } },
  },
  {
    name: 'edit-crlf',
    prompt: 'Edit net.ini: change retries=3 to retries=5.',
    files: { 'net.ini': crlf(3) },
    checks: [holds('net.ini', crlf(5))],
    solution: { files: { 'net.ini': crlf(5) } },
  },
  {
    name: 'edit-gbk',
    prompt: 'Edit app.conf: change timeout=30 to timeout=60.',
    files: { 'app.conf': gbk(30) },
    checks: [holds('app.conf', gbk(60))],
    solution: { files: { 'app.conf': gbk(60) } },
  },
  {
    name: 'edit-makefile',
    prompt: 'In Makefile, replace -O0 with -O2.',
    files: { Makefile: makefile('-O0') },
    checks: [holds('Makefile', makefile('-O2'))],
    solution: { files: { Makefile: makefile('-O2') } },
  },
];
