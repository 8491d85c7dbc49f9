'use strict';
// Compares the walker's snapshot of a heap with V8's. It reads the JSON itself, so that a mistake of
// heapline's reader cannot hide one of the walker's.
const fs = require('node:fs');
const path = require('node:path');
const { writeSnapshot } = require('heapline');

// The walker goes first, with all the garbage still there. V8 collects it, but only in its child, or later.
async function captureWithBoth(folder, mode) {
  const [walker, v8] = await Promise.all(
    ['walker', 'v8'].map((engine) =>
      writeSnapshot({ file: path.join(folder, `${engine}.heapsnapshot`), engine, mode }),
    ),
  );
  return { walker: walker.file, v8: v8.file, attempts: walker.attempts };
}

// Counts the objects, their bytes, their named references and their locations, each under a key.
function tally(file) {
  const { snapshot, nodes, edges, strings, locations } = JSON.parse(fs.readFileSync(file, 'utf8'));
  const width = snapshot.meta.node_fields.length;
  const [[nodeTypes], [edgeTypes]] = [snapshot.meta.node_types, snapshot.meta.edge_types];
  if (nodes.length !== width * snapshot.node_count || edges.length !== 3 * snapshot.edge_count)
    throw new Error(`The header of ${file} has wrong counts.`);
  const classOf = (at) => {
    const [type, name] = [nodeTypes[nodes[at]], strings[nodes[at + 1]]];
    if (type === 'closure') return `${name}()`;
    if (type === 'object') return name.replace(/ \(global\*?\)$|(?<=^system \/ Context) .*/, '');
    if (name === 'system / JSArrayBufferData') return '(buffer contents)';
    return type.endsWith('string') ? '(string)' : `(${type})`;
  };
  const result = { counts: {}, bytes: {}, references: {}, locations: {} };
  for (const table of Object.values(result)) Object.setPrototypeOf(table, null);
  const add = (table, key, amount = 1) => (table[key] = (table[key] ?? 0) + amount);
  for (let at = 0, edge = 0; at < nodes.length; at += width) {
    const owner = classOf(at);
    const isOnHeap = owner !== '(native)' && owner !== '(synthetic)';
    if (isOnHeap) {
      add(result.counts, owner);
      add(result.bytes, owner, nodes[at + 3]);
    }
    for (const end = edge + 3 * nodes[at + 4]; edge < end; edge += 3) {
      const type = edgeTypes[edges[edge]];
      // The generator of Node 22 makes these for its own use.
      if (type === 'internal' && strings[edges[edge + 1]] === 'line_ends')
        add(result.bytes, classOf(edges[edge + 2]), -nodes[edges[edge + 2] + 3]);
      if (!isOnHeap || !['property', 'element', 'context'].includes(type)) continue;
      const name = type === 'element' ? edges[edge + 1] : strings[edges[edge + 1]];
      add(result.references, `${owner} ${type} ${name} ${classOf(edges[edge + 2])}`);
    }
  }
  for (let at = 0; at < locations.length; at += 4)
    add(
      result.locations,
      `${classOf(locations[at])} at ${locations.slice(at + 1, at + 4).join(':')}`,
    );
  return result;
}

const only = (table, pattern) =>
  Object.fromEntries(Object.entries(table).filter(([key]) => pattern.test(key)));

const sum = (table) => Object.values(table).reduce((total, amount) => total + amount, 0);

// The share of V8's total that the walker has too, under the same keys.
const shareFound = (v8, walker) =>
  Object.entries(v8).reduce((found, [key, n]) => found + Math.min(n, walker[key] ?? 0), 0) /
  sum(v8);

// The groups in parentheses are left out, since the two sort V8's own structures differently.
function compare(files) {
  const [v8, walker] = [tally(files.v8), tally(files.walker)];
  const named = (table) => only(table, /^[^(]/);
  return {
    v8,
    walker,
    bytesRatio: sum(walker.bytes) / sum(v8.bytes),
    objectsFound: shareFound(named(v8.counts), walker.counts),
    objectsConfirmed: shareFound(named(walker.counts), v8.counts),
    referencesFound: shareFound(v8.references, walker.references),
    locationsFound: shareFound(v8.locations, walker.locations),
  };
}

module.exports = { captureWithBoth, compare, only, tally };
