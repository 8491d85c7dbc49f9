'use strict';
// From the process that the user names, which may be `npm start`, to those that do the work.
const { nodeBuildOf } = require('./node-binary.js');
const { childrenByParent, statusOf, variableOf } = require('./proc.js');
const { tcpSocketsOf } = require('./sockets.js');

/** @param {number} pid */
const isNode = (pid) => statusOf(pid)?.isTransient === false && nodeBuildOf(pid) !== undefined;

/** @param {number} pid */
const isClusterPrimary = (pid, children = childrenByParent()) =>
  (children.get(pid) ?? []).some((child) => variableOf(child, 'NODE_UNIQUE_ID') !== undefined);

/**
 * A launcher is a process with Node processes below it that is not Node, or is a cluster's primary,
 * or has no TCP socket.
 * @param {number} pid
 * @returns {number[]} The process itself, unless it is a launcher. Empty if none is Node.
 */
function workingProcesses(pid) {
  const children = childrenByParent();
  /** @type {Set<number>} This command, and `npx` and the like above it. */
  const ours = new Set();
  for (let one = process.pid; one > 0; one = statusOf(one)?.parent ?? 0) ours.add(one);
  /** @type {(one: number) => number[]} */
  const search = (one) => {
    if (one === process.pid) return [];
    const below = (children.get(one) ?? []).flatMap(search);
    if (!isNode(one) || isClusterPrimary(one, children)) return below;
    const isLauncher = below.length > 0 || (ours.has(one) && one !== pid);
    return isLauncher && tcpSocketsOf(one).length === 0 ? below : [one];
  };
  return search(pid);
}

module.exports = { isClusterPrimary, isNode, workingProcesses };
