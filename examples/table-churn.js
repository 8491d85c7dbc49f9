'use strict';
// Nothing leaks here, but each render throws away a table's worth of objects. A profile of churn
// shows who makes them, and that memoising buildRows removes most of them and their collections.
const { startSampling } = require('heapline');

function cloneDeep(value) {
  if (Array.isArray(value)) return value.map(cloneDeep);
  if (typeof value !== 'object' || value === null) return value;
  const copy = {};
  for (const key in value) copy[key] = cloneDeep(value[key]);
  return copy;
}

function formatCell(value) {
  return { text: `${value} units`, classes: ['cell', typeof value] };
}

function buildRows(orders) {
  const rows = [];
  for (const order of orders) {
    const copy = cloneDeep(order);
    rows.push({
      key: copy.id,
      cells: [formatCell(copy.id), formatCell(copy.price.net)],
      source: copy,
    });
  }
  return rows;
}

function memoise(build) {
  const results = new WeakMap();
  return (input) => results.get(input) ?? results.set(input, build(input)).get(input);
}

async function profileRenders(memoised) {
  const rowsOf = memoised ? memoise(buildRows) : buildRows;
  const load = () =>
    Array.from({ length: 300 }, (_, id) => ({ id, price: { net: id * 3 }, tags: ['new', 'paid'] }));
  // With inlining, V8 would charge formatCell to buildRows once it is hot.
  const sampler = startSampling({ includeCollected: true, inlining: false });
  let orders;
  for (let render = 0; render < 400; render++) {
    if (render % 10 === 0) orders = load();
    rowsOf(orders);
  }
  return sampler.stop();
}

async function main() {
  console.log(`Rebuilt for each render: ${await profileRenders(false)}\n`);
  console.log(`Memoised: ${await profileRenders(true)}`);
}

if (require.main === module) main();
module.exports = { profileRenders };
