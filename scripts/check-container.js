'use strict';
// Captures a loaded server under a real memory limit. It boots Debian's kernel under QEMU's emulation, so it needs
// no rights to this machine's cgroups, and leaves them alone. Exits with 1 unless the file is whole
// and names the holder, no request fails, and nothing is killed.
//   node scripts/check-container.js [--heap 300MB] [--limit 512MB | --spare 300MB] [--route /render]
// With --kill, programs fill the group until the kernel kills it, and their records must name the holder.
// It needs Debian's qemu-system-x86, busybox-static, e2fsprogs and wrk. HEAPLINE_ variables pass through.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { binaryPath } = require('../lib/native/binary-path.js');
const { parseBytes } = require('../lib/text/amounts.js');
const { cache, findProgram, main, npm, root, runQuietly } = require('./run.js');

/** @typedef {{ sessions: number, route: string, limitBytes?: number, spareBytes?: number, kills: boolean, env: object }} Plan */

const BYTES_PER_SESSION = 602;
const LONGEST_MS = 20 * 60_000;
/** @param {string} script */
const initFor = (script) => `#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin
mount -t proc proc /proc; mount -t sysfs sysfs /sys; mount -t cgroup2 cgroup2 /sys/fs/cgroup
mount -t devtmpfs devtmpfs /dev; ip link set lo up
cd /app && node scripts/container/${script}.js
sync; mount -o remount,ro /; poweroff -f
`;

/**
 * @param {string} command
 * @param {string[]} args
 */
const outputOf = (command, args) =>
  execFileSync(command, args, { encoding: 'utf8', maxBuffer: 2 ** 26, timeout: LONGEST_MS });

/** @param {string} name */
function program(name) {
  const file = findProgram(name);
  if (!file)
    throw new Error(
      `Cannot find ${name}. Install qemu-system-x86, busybox-static, e2fsprogs and wrk.`,
    );
  return file;
}

/** The cloud kernel has NVMe and ext4 built in, so it boots without modules. */
function fetchKernel() {
  const folder = path.join(cache, 'kernel');
  if (!fs.existsSync(path.join(folder, 'boot'))) {
    fs.mkdirSync(folder, { recursive: true });
    const name = /Depends: (\S+)/.exec(
      outputOf('apt-cache', ['depends', 'linux-image-cloud-amd64']),
    )?.[1];
    runQuietly('apt-get', ['download', String(name)], { cwd: folder });
    const archive = fs.readdirSync(folder).filter((file) => file.endsWith('.deb'))[0];
    runQuietly('dpkg-deb', ['--extract', archive, '.'], { cwd: folder });
  }
  const image = fs
    .readdirSync(path.join(folder, 'boot'))
    .filter((file) => file.startsWith('vmlinuz'))[0];
  return path.join(folder, 'boot', image);
}

/**
 * @param {string} folder
 * @param {Plan} plan
 */
function fillRoot(folder, plan) {
  /** @type {(from: string, to: string) => void} */
  const copy = (from, to) =>
    fs.cpSync(from, path.join(folder, to), { recursive: true, dereference: true });
  for (const name of ['proc', 'sys', 'dev', 'tmp', 'captures'])
    fs.mkdirSync(path.join(folder, name), { recursive: true });
  copy(program('busybox'), 'bin/busybox');
  for (const [name, file] of Object.entries({ node: process.execPath, wrk: program('wrk') })) {
    copy(file, `bin/${name}`);
    for (const library of outputOf('ldd', [file]).match(/\/\S+/g) ?? [])
      copy(library, library.includes('/ld-linux') ? library : `lib/${path.basename(library)}`);
  }
  const packages = npm(['ls', '--omit=dev', '--all', '--parseable'], root)
    .trim()
    .split('\n')
    .slice(1);
  const react = ['react', 'react-dom', 'scheduler'].map((name) => `node_modules/${name}`);
  for (const file of [
    'package.json',
    'bench',
    'examples',
    'lib',
    'scripts',
    binaryPath,
    ...packages,
    ...react,
  ])
    copy(path.resolve(root, file), path.join('app', path.relative(root, path.resolve(root, file))));
  fs.writeFileSync(path.join(folder, 'plan.json'), JSON.stringify(plan));
  fs.writeFileSync(path.join(folder, 'init'), initFor(plan.kills ? 'killed' : 'guest'), {
    mode: 0o755,
  });
}

/** @param {string} disk */
const boot = (disk) =>
  outputOf(program('qemu-system-x86_64'), [
    ...['-accel', 'tcg', '-cpu', 'max', '-smp', '2', '-m', '3G'],
    ...['-nographic', '-no-reboot', '-nic', 'none', '-kernel', fetchKernel()],
    ...['-drive', `file=${disk},format=raw,if=none,id=disk`, '-device', 'nvme,drive=disk,serial=1'],
    ...['-append', 'console=ttyS0 quiet panic=-1 root=/dev/nvme0n1 rootwait rw init=/init'],
  ]);

/** @returns {Plan} */
function readPlan() {
  const text = /** @type {const} */ ({ type: 'string' });
  const { values } = parseArgs({
    options: { heap: text, limit: text, spare: text, route: text, kill: { type: 'boolean' } },
  });
  const { heap = '300MB', spare, limit = '512MB', route = '/render' } = values;
  /** @param {string} amount */
  const bytes = (amount) => {
    const parsed = parseBytes(amount);
    if (!parsed) throw new Error(`Expected a size such as 300MB, but got ${amount}.`);
    return Math.round(parsed);
  };
  return {
    sessions: Math.round(bytes(heap) / BYTES_PER_SESSION),
    route,
    kills: Boolean(values.kill),
    ...(spare ? { spareBytes: bytes(spare) } : { limitBytes: bytes(limit) }),
    env: Object.fromEntries(
      Object.entries(process.env).filter(([name]) => name.startsWith('HEAPLINE_')),
    ),
  };
}

main(() => {
  const plan = readPlan();
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'heapline-container-'));
  const [tree, disk, snapshot] = ['root', 'disk', 'snapshot'].map((name) =>
    path.join(folder, name),
  );
  try {
    fillRoot(tree, plan);
    runQuietly(program('mkfs.ext4'), ['-q', '-d', tree, disk, '8G']);
    const output = boot(disk);
    const json = /RESULT (.*})/.exec(output)?.[1];
    if (!json) throw new Error(`${output}\nThe machine gave no result.`);
    const result = JSON.parse(json);
    console.log(result);
    if (plan.kills) {
      /** @param {{ groupKills: number, holder: string, line: number }} row */
      const isExplained = ({ groupKills, holder, line }) =>
        groupKills === 1 && holder === 'uploads' && line === 2;
      if (!result.rows.every(isExplained)) throw new Error('A kill was not explained.');
      return;
    }
    if (!result.file || result.failed > 0 || result.killed > 0)
      throw new Error(
        `${/heapline: .*/.exec(output)}\nThe capture failed, or it harmed the server.`,
      );
    runQuietly(program('debugfs'), ['-R', `dump ${result.file} ${snapshot}`, disk]);
    const cli = path.join(root, 'lib/cli/heapline.js');
    const [{ holder, heldBytes }] = JSON.parse(
      outputOf(process.execPath, [cli, 'summary', snapshot, '--json']),
    ).suspects;
    console.log({ fileBytes: fs.statSync(snapshot).size, holder, heldBytes });
    if (holder !== 'globalThis.sessions') throw new Error('The summary names another holder.');
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
});
