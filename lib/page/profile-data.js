'use strict';
// The aggregates of a sampling profile.
const { spendingsOf } = require('../results/functions.js');
const { chargedFrame } = require('../results/call-tree.js');
const { contentsOf } = require('../results/profile.js');
const { FrameTable } = require('./frame-table.js');
const { MAX_BARS, bytesOf } = require('./heap-data.js');
const { sampledTimelineData } = require('./intervals-data.js');

/** @typedef {import('../types').CostTree} CostTree */

const NODES_PER_ROW = 60;

/**
 * Keeps the heaviest nodes.
 * @param {CostTree[]} roots
 * @param {number} maxNodes
 * @param {FrameTable} table
 */
function prune(roots, maxNodes, table) {
  const all = [...roots];
  for (const node of all) for (const child of node.children) all.push(child);
  // The sort is stable, so a node comes before a child that is as heavy.
  const kept = new Set(all.sort((a, b) => b.totalBytes - a.totalBytes).slice(0, maxNodes));
  /** @type {(nodes: CostTree[]) => import('./page').CallNode[]} */
  const convert = (nodes) =>
    nodes
      .filter((node) => kept.has(node))
      .map((node) => [
        table.positionOf(node),
        node.selfBytes,
        node.totalBytes,
        convert(node.children),
      ]);
  return convert(roots);
}

/**
 * Samples have no times, but they are numbered as they are taken.
 * @param {import('../types').Profile} profile
 */
function inOrderOfTime(profile) {
  const { calls, samples } = contentsOf(profile);
  const frames = new Map(calls.map((call) => [call.id, chargedFrame(call)]));
  const ordinals = samples.filter((_, at) => at % 4 === 2);
  const last = ordinals.reduce((a, b) => Math.max(a, b), 0);
  const bars = Array(Math.min(MAX_BARS / 2, Math.ceil(ordinals.length / 4))).fill(0);
  /** @type {Map<import('../types').Frame, number[]>} */
  const byFunction = new Map();
  for (let at = 0; at < samples.length; at += 4) {
    const frame = frames.get(samples[at]);
    if (!frame) continue;
    const bar = Math.floor((samples[at + 2] / (last + 1)) * bars.length);
    const own = byFunction.get(frame) ?? bars.map(() => 0);
    byFunction.set(frame, own);
    own[bar] += samples[at + 1];
    bars[bar] += samples[at + 1];
  }
  const functions = [...byFunction].map(([frame, own]) => ({
    frame,
    bars: /** @type {import('./page').BarShares} */ (
      own.flatMap((bytes, bar) => (bytes ? [[bar, 0, bytes]] : []))
    ),
  }));
  return { bars, functions: functions.sort((a, b) => bytesOf(b) - bytesOf(a)) };
}

/**
 * @param {import('../types').Profile} profile
 * @param {number} maxRows
 * @returns {import('./page').ProfilePage}
 */
function profileData(profile, maxRows) {
  const { totalBytes, interval, includeCollected, durationMs, gc } = profile;
  const table = new FrameTable();
  const { bars, functions } = inOrderOfTime(profile);
  const [leader] = spendingsOf([profile]).functions;
  return {
    kind: 'profile',
    totalBytes,
    interval,
    includeCollected,
    durationMs,
    gc,
    leader: leader && { frame: table.positionOf(leader), bytes: leader.bytes },
    topDown: prune(profile.topDown(), maxRows * NODES_PER_ROW, table),
    bottomUp: prune(
      profile.bottomUp().filter((node) => node.selfBytes > 0),
      maxRows * NODES_PER_ROW,
      table,
    ),
    bars,
    functions: functions
      .slice(0, maxRows)
      .map((row) => ({ ...row, frame: table.positionOf(row.frame) })),
    frames: table.frames,
    timeline: sampledTimelineData(profile, maxRows),
  };
}

/**
 * @param {import('../types').Profile} profile
 * @param {number} maxRows
 * @returns {import('./page').Flames}
 */
function flameData(profile, maxRows) {
  const table = new FrameTable();
  const topDown = prune(profile.topDown(), maxRows * NODES_PER_ROW, table);
  return { topDown, totalBytes: profile.totalBytes, frames: table.frames };
}

module.exports = { flameData, profileData };
