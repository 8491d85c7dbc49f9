'use strict';
// A container as Kubernetes makes one, out of namespaces, and commands in a debug container beside it.
const { execFileSync, spawnSync } = require('node:child_process');
const { childrenByParent } = require('../../lib/attach/proc.js');
const { startGroup } = require('./attach.js');
const { root, scratch, start } = require('./process.js');

const hasNamespaces =
  spawnSync('unshare', ['--pid', '--fork', '--mount-proc', '--net', 'true']).status === 0;

// SIOCSIFFLAGS, for which `ip` is not installed everywhere. Building the addon needs Python anyway.
const RAISE_LOOPBACK = `import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sh22x', b'lo', 1))`;

const USERS = {
  nobody: 'chroot --userspec=65534:65534',
  'root with few capabilities': 'setpriv --bounding-set=-all,+sys_chroot chroot',
};

// Its root is read-only, and has Node, /app, /proc and /dev/null: no shell, and no /tmp. Its program
// is process 1. OTHER_NODE names a Node to use in place of this one.
async function startContainer(t, app, { user = 'nobody', flags = [] } = {}) {
  const node = process.env.OTHER_NODE ?? process.execPath;
  const listing = "[process.execPath, ...process.report.getReport().sharedObjects].join('\\n')";
  const files = execFileSync(node, ['-p', listing], { encoding: 'utf8' }).match(/^\/.*/gm);
  const script = `
    python3 -c "${RAISE_LOOPBACK}"
    mount -t tmpfs -o mode=755 none "$IMAGE" && cd "$IMAGE"
    for file in /dev/null $FILES; do
      mkdir -p ".$(dirname "$file")" && touch ".$file" && mount --bind "$file" ".$file"
    done
    cp -r "$APP" app && chmod -R a+rX app
    mkdir proc && mount -t proc proc proc
    mount -o remount,ro "$IMAGE" && mount --move . /
    exec ${USERS[user]} . "$@"`;
  const running = startGroup(
    t,
    [
      ...['unshare', '--pid', '--fork', '--net', '--mount', 'sh', '-ec', script, 'sh'],
      ...[files[0], ...flags, '/app/main.js'],
    ],
    { env: { IMAGE: scratch(), APP: app, FILES: files.join(' '), PWD: '/' } },
  );
  await running.waitFor(/ready/);
  const [pid] = childrenByParent().get(running.child.pid);
  // It shares the container's processes and network, and has this machine's files.
  const beside = (cwd, ...command) =>
    start('nsenter', ['-t', pid, '--pid', '--net', 'unshare', '--mount-proc', ...command], { cwd });
  const heapline = (cwd, ...args) =>
    beside(cwd, process.execPath, `${root}/lib/cli/heapline.js`, ...args);
  return Object.assign(running, { pid, beside, heapline });
}

module.exports = { RAISE_LOOPBACK, USERS, hasNamespaces, startContainer };
