import { prints, python } from '../checks.ts';
import type { Task } from '../task.ts';

const DOUBLE = 'def double(n):\n    return n * 2\n';

/** Code has to be read before it can be changed. */
export const CODE: readonly Task[] = [
  {
    name: 'fix-operator',
    prompt: 'add() in calc.py subtracts instead of adding. Fix it.',
    files: { 'calc.py': 'def add(a, b):\n    return a - b\n' },
    checks: [python('from calc import *; print(add(2, 3), add(9, 1))', '5 10')],
    solution: { files: { 'calc.py': 'def add(a, b):\n    return a + b\n' } },
  },
  {
    name: 'fix-crash',
    prompt: '`python3 area.py` crashes. Fix it.',
    files: { 'area.py': 'print(math.floor(math.pi * 100))\n' },
    checks: [prints('python3 area.py', '314')],
    solution: {
      files: { 'area.py': 'import math\nprint(math.floor(math.pi * 100))\n' },
    },
  },
  {
    name: 'add-function',
    prompt: 'Add a function triple(n) to nums.py, and keep what is there.',
    files: { 'nums.py': DOUBLE },
    checks: [python('from nums import *; print(double(4), triple(4))', '8 12')],
    solution: {
      files: { 'nums.py': `${DOUBLE}\ndef triple(n):\n    return n * 3\n` },
    },
  },
  {
    name: 'rename-function',
    prompt: 'In shop.py, rename calc to total everywhere.',
    files: {
      'shop.py': 'def calc(a):\n    return sum(a)\n\nX = calc([1, 2])\n',
    },
    checks: [
      python(
        'from shop import *; print(total([4, 5]), X, "calc" in dir())',
        '9 3 False',
      ),
    ],
    solution: {
      files: {
        'shop.py': 'def total(a):\n    return sum(a)\n\nX = total([1, 2])\n',
      },
    },
  },
  {
    name: 'two-files',
    prompt: 'Rename MAX to LIMIT in both conf.py and main.py.',
    files: {
      'conf.py': 'MAX = 17\n',
      'main.py': 'import conf\nprint(conf.MAX)\n',
    },
    checks: [
      python(
        'import main, conf; print(conf.LIMIT, hasattr(conf, "MAX"))',
        '17\n17 False',
      ),
    ],
    solution: {
      files: {
        'conf.py': 'LIMIT = 17\n',
        'main.py': 'import conf\nprint(conf.LIMIT)\n',
      },
    },
  },
];
