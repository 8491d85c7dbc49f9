'use strict';
// The files that the engine is measured on. They are made once, and kept in .cache/bench.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const root = path.join(__dirname, '..');

function cached(name, make) {
  const file = path.join(root, '.cache/bench', name);
  if (fs.existsSync(file)) return file;
  console.error(`Making ${name}…`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  make(`${file}.tmp`);
  fs.renameSync(`${file}.tmp`, file);
  return file;
}

const reference = () =>
  cached('reference.heapsnapshot', (file) => {
    const args = [path.join(__dirname, 'reference-heap.js'), file];
    try {
      execFileSync(path.join(root, 'scripts/with-node'), ['24', 'node', ...args], {
        stdio: 'inherit',
      });
    } catch {
      console.error(
        `Node 24 is not at hand, so the file comes from Node ${process.versions.node}.`,
      );
      execFileSync(process.execPath, args, { stdio: 'inherit' });
    }
  });

// Each table is a function that calls `emit` for every value.
function writeSnapshotFile(file, snapshot, tables) {
  const out = fs.openSync(file, 'w');
  fs.writeSync(out, `{"snapshot":${JSON.stringify(snapshot)}`);
  for (const [name, fill] of Object.entries(tables)) {
    let pending = [];
    let separator = '';
    const flush = () => {
      if (pending.length > 0) fs.writeSync(out, separator + pending.join(','));
      [pending, separator] = [[], ',\n'];
    };
    fs.writeSync(out, `,\n"${name}":[`);
    fill((value) => pending.push(value) === 30_000 && flush());
    flush();
    fs.writeSync(out, ']');
  }
  fs.writeSync(out, '}');
  fs.closeSync(out);
}

// Copies of the reference heap under one root, each with its own ids and its own string values.
const repeated = (copies) =>
  cached(`reference-x${copies}.heapsnapshot`, (file) => {
    const { snapshot, nodes, edges, locations, strings } = JSON.parse(
      fs.readFileSync(reference(), 'latin1'),
    );
    const { length } = snapshot.meta.node_fields;
    const rootEdges = nodes[4];
    const eachCopy = (fill) => (emit) => {
      for (let copy = 0; copy < copies; copy++) fill(emit, copy);
    };
    const emitEdges = (emit, copy, from, to) => {
      for (let at = 3 * from; at < 3 * to; at++)
        emit(at % 3 === 2 ? edges[at] + copy * nodes.length : edges[at]);
    };
    const counts = {
      node_count: snapshot.node_count * copies,
      edge_count: snapshot.edge_count * copies,
    };
    writeSnapshotFile(
      file,
      { ...snapshot, ...counts },
      {
        nodes: eachCopy((emit, copy) =>
          nodes.forEach((value, at) => {
            const field = at % length;
            if (at === 4) emit(copy === 0 ? rootEdges * copies : 0);
            else if (field === 1 && nodes[at - 1] === 2) emit(value + copy * strings.length);
            else emit(field === 2 ? value + copy * 1e7 : value);
          }),
        ),
        edges(emit) {
          for (let copy = 0; copy < copies; copy++) emitEdges(emit, copy, 0, rootEdges);
          for (let copy = 0; copy < copies; copy++)
            emitEdges(emit, copy, rootEdges, snapshot.edge_count);
        },
        locations: eachCopy((emit, copy) =>
          locations.forEach((value, at) =>
            emit(at % 4 === 0 ? value + copy * nodes.length : value),
          ),
        ),
        strings: eachCopy((emit, copy) =>
          strings.forEach((text) => emit(JSON.stringify(copy > 0 ? `${text}${copy}` : text))),
        ),
      },
    );
  });

// Ten million objects, as one linked list or as one array.
const extreme = (shape) =>
  cached(`${shape}.heapsnapshot`, (file) => {
    const count = 10_000_002;
    const isList = shape === 'list';
    const meta = {
      node_fields: ['type', 'name', 'id', 'self_size', 'edge_count'],
      node_types: [['synthetic', 'object']],
      edge_fields: ['type', 'name_or_index', 'to_node'],
      edge_types: [['shortcut', 'property', 'element']],
    };
    const edgesOf = (node) =>
      node === 0 || (isList && node < count - 1) ? 1 : node === 1 ? count - 2 : 0;
    writeSnapshotFile(
      file,
      { meta, node_count: count, edge_count: count - 1 },
      {
        nodes(emit) {
          for (let node = 0; node < count; node++)
            emit(`${Math.min(node, 1)},${Math.min(node, 2)},${2 * node + 1},32,${edgesOf(node)}`);
        },
        edges(emit) {
          for (let node = 1; node < count; node++)
            emit(`${node === 1 ? '0,1' : isList ? '1,3' : `2,${node}`},${5 * node}`);
        },
        strings: (emit) => emit('"","global","Item","next"'),
      },
    );
  });

module.exports = { cached, reference, repeated, extreme };
