'use strict';
// The programs of programs.js as source code. Each exports `call`, which adds one entry.
const { LOADS } = require('./programs.js');

const CONTAINERS = {
  Map: {
    empty: 'new Map()',
    add: (key) => `store.set(${key}, entryOf(id))`,
    has: (key) => `store.has(${key})`,
    remove: (key) => `store.delete(${key})`,
    each: 'for (const [key, entry] of store)',
    size: 'store.size',
    clear: 'store.clear()',
  },
  Object: {
    empty: '{}',
    add: (key) => `store['key ' + ${key}] = entryOf(id)`,
    has: (key) => `store['key ' + ${key}]`,
    remove: (key) => `delete store['key ' + ${key}]`,
    each: 'for (const { id: key, ...entry } of Object.values(store))',
    size: 'size',
    clear: 'store = {}, size = 0',
  },
  Set: {
    empty: 'new Set()',
    add: () => 'store.add(entryOf(id))',
    removeOldest: 'store.delete(store.values().next().value)',
    size: 'store.size',
    clear: 'store.clear()',
  },
  Array: {
    empty: '[]',
    add: () => 'store.push(entryOf(id))',
    removeOldest: 'store.shift()',
    size: 'store.length',
    clear: 'store.length = 0',
  },
};

/** What runs once, and what runs in each call. */
function statementsOf({ container, removal, missed, isHidden, every, count, lifetimeMs }) {
  const { add, has, remove, removeOldest, each, size, clear } = CONTAINERS[container];
  const drop = (key) => `${missed > 0 ? `if (!hasFailed(${key})) ` : ''}${remove?.(key)}`;
  // No reader of code follows a function that is made at run time.
  const isOver = (value, limit) =>
    isHidden ? `isOver(${value}, ${limit})` : `${value} > ${limit}`;
  const timer = `${isHidden ? 'later' : 'setTimeout'}(() => { ${drop('id')} }, ${lifetimeMs}).unref()`;
  return {
    none: ['', `if (id % ${every} === 0) for (let n = 0; n < ${every}; n++, id++) ${add('id')}`],
    done: ['', `${add('id')}; ${timer}`],
    timer: ['', `${add('id')}; ${timer}`],
    limit: [
      '',
      `${add('id')}; size++; if (${isOver(missed > 0 ? 'size' : size, count)}) { size--; ${removeOldest ?? drop(`(id - ${count})`)} }`,
    ],
    clear: ['', `if (${isOver(size, count)}) ${clear}; ${add('id')}; size++`],
    batch: [
      '',
      `${add('id')}; if (id % ${count} === ${count - 1}) ${each ? `${each} { ${drop('key')} }` : clear}`,
    ],
    sweep: [
      `setInterval(() => { ${each} if (${isOver('Date.now() - entry.madeAt', lifetimeMs / 2)}) { ${drop('key')} } }, ${lifetimeMs / 2}).unref();`,
      add('id'),
    ],
    keys: [
      '',
      has && `const key = Math.floor(Math.random() * ${count}); if (!${has('key')}) ${add('key')}`,
    ],
  }[removal];
}

const BYSTANDERS = `
  const request = { id, headers: new Array(40).fill(id) };
  inFlight.add(request);
  setTimeout(() => inFlight.delete(request), 200).unref();
  pages.set(id, { id, html: new Array(100).fill(id) });
  if (pages.size > 500) pages.delete(pages.keys().next().value);`;

function sourceOf(program) {
  const { container, words, missed, callMs, hasBystanders } = program;
  const [once, inCall] = statementsOf(program);
  return `let store = ${CONTAINERS[container].empty};
let size = 0;
let calls = 0;
const [inFlight, pages] = [new Set(), new Map()];
const isOver = new Function('a', 'b', 'return a > b');
const later = globalThis[['set', 'Timeout'].join('')];
const hasFailed = (id) => id % ${Math.round(1 / (missed || 1))} === 0;
const entryOf = (id) => (${words > 0 ? `{ id, madeAt: Date.now(), data: new Array(${words}).fill(id) }` : 'id'});
${once}
exports.call = function call() {
  let id = calls++;
  ${hasBystanders ? BYSTANDERS : ''}
  exports.answer = new Array(200).fill(id).length;
  ${inCall};
};
exports.callSlowly = function callSlowly() {
  for (const endMs = performance.now() + ${callMs}; performance.now() < endMs; );
  exports.call();
};
`;
}

/** Code that calls the program at its pace. `loadPace` is as in simulated-looks.js. */
const driverOf = ({ perSecond, load }, loadPace) => `
const { call } = require('./program.js');
const loadAt = ${LOADS[load]};
let [owed, ms, lastMs] = [0, 0, performance.now()];
const driver = setInterval(() => {
  // A program that has stood still, as for a snapshot, does not catch up.
  const passedMs = Math.min(100, performance.now() - lastMs);
  [ms, lastMs] = [ms + passedMs, performance.now()];
  for (owed += (loadAt((${loadPace} * ms) / 1000) * ${perSecond} * passedMs) / 1000; owed >= 1; owed--) call();
}, 20);
`;

module.exports = { driverOf, sourceOf };
