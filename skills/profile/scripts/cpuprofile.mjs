// Usage: node cpuprofile.mjs FILE.cpuprofile. Prints where the time went.
import { readFileSync } from 'node:fs';

const ROWS = 15;

const { nodes, samples, timeDeltas } = JSON.parse(
  readFileSync(process.argv[2], 'utf8'),
);
const parents = new Map(
  nodes.flatMap(({ id, children = [] }) => children.map((one) => [one, id])),
);
const names = new Map(
  nodes.map(({ id, callFrame: { functionName, url, lineNumber } }) => {
    const file = url.split('/').slice(-2).join('/');
    const place = file && ` ${file}:${lineNumber + 1}`;
    return [id, `${functionName || '(anonymous)'}${place}`];
  }),
);
const add = (map, key, time) => map.set(key, (map.get(key) ?? 0) + time);

const byNode = new Map();
for (const [at, id] of samples.entries()) add(byNode, id, timeDeltas[at]);
const own = new Map();
const withCallees = new Map();
let total = 0;
for (const [id, time] of byNode) {
  total += time;
  add(own, names.get(id), time);
  // A recursive function counts once for each stack.
  const stack = new Set();
  for (let at = id; parents.has(at); at = parents.get(at))
    stack.add(names.get(at));
  for (const name of stack) add(withCallees, name, time);
}

for (const [title, times] of [
  ['In the function itself', own],
  ['With what it calls', withCallees],
]) {
  console.log(`## ${title}, of ${Math.round(total / 1000)} ms`);
  const longest = [...times].sort((a, b) => b[1] - a[1]).slice(0, ROWS);
  for (const [name, time] of longest)
    console.log(`${((100 * time) / total).toFixed(1).padStart(5)}% ${name}`);
}
