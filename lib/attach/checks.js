'use strict';
// All that can be known before a process is touched. SIGUSR1 kills one that does not expect it.
const fs = require('node:fs');
const { codedError } = require('../errors.js');
const { binariesFor, root } = require('../native/binary-path.js');
const { isClusterPrimary } = require('./family.js');
const { nodeBuildOf } = require('./node-binary.js');
const { isSharedWith, readLink, statusOf } = require('./proc.js');
const { isLoopback, tcpSocketsAround } = require('./sockets.js');

const REGISTER = 'start it with `node -r heapline/register`';

/** @type {(code: string, pid: number, cause: string) => Error} */
const refusal = (code, pid, cause) => codedError(code, `Process ${pid} was left alone: ${cause}.`);

/**
 * Throws unless heapline can be loaded into the process, and its inspector can be reached.
 * @param {number} pid
 */
function checkLoadable(pid) {
  const build = nodeBuildOf(pid);
  if (!build || statusOf(pid)?.isTransient)
    throw refusal('NOT_NODE', pid, 'it is not Node. Check the id');
  if (readLink(pid, 'ns/net') !== readLink(process.pid, 'ns/net'))
    throw refusal(
      'OUT_OF_REACH',
      pid,
      `it has a network of its own, as in a container. Run this command in there, with \`docker exec\`, \`kubectl exec\` or \`nsenter --target ${pid} --net\``,
    );
  if (!isSharedWith(pid, __filename))
    throw refusal(
      'OUT_OF_REACH',
      pid,
      `it cannot see heapline's files in ${root}. Install heapline beside the application, or in its container, and run it from there`,
    );
  if (!binariesFor(build).some((file) => fs.existsSync(file)))
    throw refusal(
      'BINARY_MISSING',
      pid,
      `heapline has no binary for its Node (ABI ${build.abi}). Run \`npx heapline build\` with ${readLink(pid, 'exe')} as the \`node\` on the PATH`,
    );
  if (statusOf(pid)?.isStopped)
    throw refusal('OUT_OF_REACH', pid, `it is stopped. Let it go on, with \`kill -CONT ${pid}\``);
}

/**
 * @param {number} pid
 * @param {import('./inspector-flags.js').InspectorFlags} flags
 */
const isPortTaken = (pid, { host, port }) =>
  tcpSocketsAround(pid).some(
    (socket) =>
      socket.isListening &&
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
}

module.exports = { REGISTER, checkLoadable, checkSignal, isPortTaken, takenPortText };
