'use strict';
// A cgroup with a memory limit, inside the machine that scripts/check-container.js boots.
const fs = require('node:fs');

const GROUP = '/sys/fs/cgroup/server';

/**
 * @param {string} file
 * @param {string} [key]
 */
function figure(file, key) {
  const text = fs.readFileSync(`${GROUP}/${file}`, 'utf8');
  return Number(key ? new RegExp(`^${key} (\\d+)`, 'm').exec(text)?.[1] : text);
}

/** @param {number} [limitBytes] */
function makeGroup(limitBytes) {
  fs.writeFileSync('/sys/fs/cgroup/cgroup.subtree_control', '+memory');
  fs.mkdirSync(GROUP);
  // As in Kubernetes, the kernel kills the whole group or nothing.
  fs.writeFileSync(`${GROUP}/memory.oom.group`, '1');
  if (limitBytes) fs.writeFileSync(`${GROUP}/memory.max`, String(limitBytes));
}

/** @type {(command: string[]) => [program: string, args: string[]]} */
const inGroup = (command) => [
  'sh',
  ['-c', `echo $$ >${GROUP}/cgroup.procs && exec "$@"`, 'sh', ...command],
];

module.exports = { GROUP, figure, inGroup, makeGroup };
