'use strict';
// A flame graph, callers on top. Each function is a button, so that a keyboard can zoom too.
const { bytes, count } = require('../../text/units.js');
const { isUsersFrame } = require('../../text/whose-code.js');
const { h, percent } = require('./dom.js');
const { place } = require('./pieces.js');
const {
  describeMatches,
  isSearching,
  matchesSearch,
  onSearch,
  reportMatches,
} = require('./search.js');

/** @typedef {import('../page').CallNode} CallNode */

const ROW_PX = 22;
const MIN_SHARE = 0.002;

/** @param {import('../page').Flames} page */
function flameGraph({ topDown, totalBytes, frames }) {
  /** @type {CallNode} */
  const root = [-1, 0, totalBytes, topDown];
  const graph = h('div.flame');
  const status = h('p.status.steady', { role: 'status' });
  const searchStatus = h('p.status');
  /** From the root to the function that fills the width. */
  let trail = [root];
  /** @type {Map<CallNode, HTMLElement>} */
  const boxes = new Map();

  const nodes = [...topDown];
  for (const node of nodes) for (const child of node[3]) nodes.push(child);

  /** @param {CallNode} node */
  const isMatch = ([at]) =>
    at >= 0 && isSearching() && matchesSearch(`${frames[at].functionName} ${place(frames[at])}`);

  /** @param {CallNode[]} to */
  function zoom(to) {
    trail = to;
    draw();
    boxes.get(to[to.length - 1])?.focus({ preventScroll: true });
  }

  /** @type {(line: CallNode[], left: number, width: number) => void} */
  function drawBox(line, left, width) {
    const node = line[line.length - 1];
    const frame = frames[node[0]] ?? { functionName: 'Everything', file: '', line: 0, column: 0 };
    const text = `${frame.functionName}: ${bytes(node[2])}, ${((100 * node[2]) / totalBytes).toFixed(1)}% (${bytes(node[1])} itself)  ${place(frame)}`;
    const parent = line.at(-2);
    const siblings = parent?.[3] ?? [];
    /** @type {Record<string, CallNode | undefined>} */
    const next = {
      ArrowUp: parent,
      ArrowDown: node[3].find((child) => trail.includes(child)) ?? node[3][0],
      ArrowLeft: siblings[siblings.indexOf(node) - 1],
      ArrowRight: siblings[siblings.indexOf(node) + 1],
    };
    const describe = () => (status.textContent = text);
    const box = h(
      isUsersFrame(frame) ? 'button.own' : 'button',
      {
        style: `left:${percent(left, 1)};width:${percent(width, 1)};top:${(line.length - 1) * ROW_PX}px`,
        tabindex: node === trail.at(-1) ? 0 : -1,
        'aria-label': text,
        onclick: () => zoom(line),
        onfocus: describe,
        onpointerenter: describe,
        /** @param {KeyboardEvent} event */
        onkeydown(event) {
          if (event.key === 'Escape') zoom([root]);
          if (!(event.key in next)) return;
          event.preventDefault();
          boxes.get(next[event.key] ?? node)?.focus();
        },
      },
      frame.functionName,
    );
    box.classList.toggle('outer', line.length < trail.length);
    box.classList.toggle('found', isMatch(node));
    boxes.set(node, box);
  }

  /** A match has no box if it is beside the zoomed function, or too narrow. */
  function drawSearchStatus() {
    const inZoom = new Set(trail.slice(-1));
    for (const node of inZoom) for (const child of node[3]) inZoom.add(child);
    const found = nodes.filter(isMatch);
    const undrawn = found.filter((node) => !boxes.has(node));
    const narrow = undrawn.filter((node) => inZoom.has(node)).length;
    const outside = undrawn.length - narrow;
    reportMatches(graph, { found: found.length, outside: undrawn.length });
    const counts = [
      describeMatches(found.length),
      outside > 0 && `${count(outside)} outside the zoom`,
      narrow > 0 && `${count(narrow)} too narrow to draw`,
    ];
    searchStatus.hidden = !isSearching();
    searchStatus.replaceChildren(
      `${counts.filter(Boolean).join(', ')}. `,
      outside > 0 ? h('button', { onclick: () => zoom([root]) }, 'Zoom out') : '',
    );
  }

  function draw() {
    boxes.clear();
    trail.slice(1).forEach((_, at) => drawBox(trail.slice(0, at + 1), 0, 1));
    const whole = trail[trail.length - 1][2];
    const pending = [{ line: trail, left: 0 }];
    for (const { line, left } of pending) {
      const [, , total, children] = line[line.length - 1];
      drawBox(line, left, total / whole);
      let next = left;
      for (const child of children) {
        if (child[2] / whole >= MIN_SHARE) pending.push({ line: [...line, child], left: next });
        next += child[2] / whole;
      }
    }
    graph.style.height = `${pending[pending.length - 1].line.length * ROW_PX}px`;
    graph.replaceChildren(...boxes.values());
    drawSearchStatus();
  }

  onSearch(() => {
    draw();
    graph.querySelector('.found')?.scrollIntoView({ block: 'nearest' });
  });
  status.textContent =
    'Click a function to zoom in, and one above it to zoom out. Your own code is in bold.';
  draw();
  return [searchStatus, status, h('div.scroll', null, graph)];
}

module.exports = { flameGraph };
