'use strict';
// All that can be known before a process is touched. SIGUSR1 kills one that does not expect it.
const fs = require('node:fs');
const { codedError } = require('../errors.js');
const { binariesFor } = require('../native/binary-path.js');
const { isClusterPrimary } = require('./family.js');
const { nodeBuildOf } = require('./node-binary.js');
const { hasOwnHandler } = require('./own-handler.js');
const { descriptorRoomOf, isSharedWith, readLink, statusOf } = require('./proc.js');
const { isLoopback, listenersAround } = require('./sockets.js');
const { canLendTo } = require('./stand-in.js');

const REGISTER = 'start it with `node -r heapline/register`';
const NO_ADDONS = 'it runs with --no-addons, and heapline is an addon. Start it without that flag';
/**
 * Node aborts if it cannot make the inspector's event loop. That and heapline take some twenty
 * descriptors, and the program has to go on opening its own meanwhile.
 */
const SPARE_DESCRIPTORS = 48;

/** @type {(code: string, pid: number, cause: string) => Error} */
const refusal = (code, pid, cause) => codedError(code, `Process ${pid} was left alone: ${cause}.`);

/**
 * Throws unless heapline can be loaded into the process, and its inspector can be reached.
 * @param {number} pid
 * @param {import('./inspector-flags.js').InspectorFlags} flags
 * @returns {string} The binary for its Node.
 */
function checkLoadable(pid, flags) {
  const build = nodeBuildOf(pid);
  if (!build || statusOf(pid)?.isTransient)
    throw refusal('NOT_NODE', pid, 'it is not Node. Check the id');
  // First, since gVisor also gives each process's network another number.
  if (statusOf(process.pid)?.catchesUsr1 === undefined)
    throw refusal(
      'UNSUPPORTED',
      pid,
      `this system does not show which signals a process handles, as under gVisor, and SIGUSR1 kills one that does not. On this system, ${REGISTER}`,
    );
  if (readLink(pid, 'ns/net') !== readLink(process.pid, 'ns/net'))
    throw refusal(
      'OUT_OF_REACH',
      pid,
      `it has a network of its own, as in a container. Run this command in that network, with \`kubectl debug\`, \`docker run --network\`, \`docker exec\` or \`nsenter --target ${pid} --net\``,
    );
  const binary = binariesFor(build).find((file) => fs.existsSync(file));
  if (!binary)
    throw refusal(
      'BINARY_MISSING',
      pid,
      `heapline has no binary for its Node (ABI ${build.abi}${build.isMusl ? ', with musl' : ''}${build.compressesPointers ? ', with pointer compression' : ''}). Install a release that has one, or run \`npx heapline build\` with such a Node as ${readLink(pid, 'exe')} on the PATH`,
    );
  if (!isSharedWith(pid, binary) && !canLendTo(pid))
    throw refusal(
      'OUT_OF_REACH',
      pid,
      `it cannot see heapline's binary, ${binary}, nor this command under its /proc. Run the command from a container that shares its processes, with \`kubectl debug --target\` or \`docker run --pid\`, or in its own`,
    );
  if (flags.forbidsAddons) throw refusal('ATTACH_FAILED', pid, NO_ADDONS);
  if (statusOf(pid)?.isStopped)
    throw refusal('OUT_OF_REACH', pid, `it is stopped. Let it go on, with \`kill -CONT ${pid}\``);
  return binary;
}

/**
 * @param {number} pid
 * @returns {string | undefined} That it has too few descriptors left for heapline, if so.
 */
function shortageOfDescriptors(pid) {
  const { limit, spare } = descriptorRoomOf(pid);
  if (spare >= SPARE_DESCRIPTORS) return undefined;
  return `it has ${limit - spare} of the ${limit} descriptors open that it may have, so it may be leaking sockets or files. \`ls -l /proc/${pid}/fd\` shows them. To look further, raise its limit: \`prlimit --pid ${pid} --nofile=${2 * Math.max(limit, SPARE_DESCRIPTORS)}\``;
}

/** @param {number} pid */
function checkDescriptors(pid) {
  const shortage = shortageOfDescriptors(pid);
  if (shortage) throw refusal('NO_DESCRIPTORS', pid, shortage);
}

/**
 * @param {number} pid
 * @param {import('./inspector-flags.js').InspectorFlags} flags
 */
const isPortTaken = (pid, { host, port }) =>
  listenersAround(pid).some(
    (socket) =>
      socket.port === port &&
      [host.replace(/^\[|\]$/g, '').replace('localhost', '127.0.0.1'), '0.0.0.0', '::'].includes(
        socket.host,
      ),
  );

/** @type {(port: number) => string} */
const takenPortText = (port) =>
  `port ${port}, where its inspector would listen, is taken. Free it for a moment (\`ss -ltnp 'sport = ${port}'\` shows who has it)`;

/**
 * Throws unless SIGUSR1 is safe to send, and would open an inspector that we can close again.
 * @param {number} pid
 * @param {import('./inspector-flags.js').InspectorFlags} flags
 */
function checkSignal(pid, flags) {
  if (isClusterPrimary(pid))
    throw refusal(
      'NO_INSPECTOR',
      pid,
      `it is a cluster's primary, which would open the inspectors of all its workers. Attach to those, or ${REGISTER}`,
    );
  if (!isLoopback(flags.host))
    throw refusal(
      'INSPECTOR_EXPOSED',
      pid,
      `its inspector would listen on ${flags.host}, where other machines could run code in it. Take the host out of its --inspect-port, or ${REGISTER}`,
    );
  if (flags.hidesUrl)
    throw refusal(
      'NO_INSPECTOR',
      pid,
      `its --inspect-publish-uid hides the way in. Add http to that flag, or ${REGISTER}`,
    );
  if (isPortTaken(pid, flags)) throw refusal('PORT_IN_USE', pid, takenPortText(flags.port));
  if (!statusOf(pid)?.catchesUsr1)
    throw refusal(
      'NO_INSPECTOR',
      pid,
      `it does not listen for SIGUSR1, as under --disable-sigusr1 or --permission. If it has only just started, try again. Otherwise ${REGISTER}`,
    );
  if (hasOwnHandler(pid))
    throw refusal(
      'NO_INSPECTOR',
      pid,
      `it has its own handler for SIGUSR1, so that signal would not open its inspector. Instead, ${REGISTER}`,
    );
}

module.exports = {
  NO_ADDONS,
  REGISTER,
  checkDescriptors,
  checkLoadable,
  checkSignal,
  isPortTaken,
  shortageOfDescriptors,
  takenPortText,
};
