'use strict';
// Installs heapline as users do, in empty folders outside the checkout, and hunts a leak each time.
//   node scripts/check-install.js [--quick] [release] [source] [git]     default: all
// With --quick the release has this machine's own binaries, which saves building eight others,
// and pnpm is tried on one major.
const assert = require('node:assert/strict');
const { execFileSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { freePort } = require('../test/support/port.js');
const {
  NODE_MAJORS,
  findProgram,
  main,
  npm,
  npmFile,
  npmPack,
  root,
  withNode,
} = require('./run.js');

const IS_QUICK = process.argv.includes('--quick');
const NAMES = process.argv.slice(2).filter((arg) => arg !== '--quick');
const PNPM = path.join(root, 'node_modules/pnpm/bin/pnpm.cjs');
const CONSUMERS = path.join(root, 'test/fixtures/consumer');
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'heapline-install-')));

/** @param {number} major */
const nodeOf = (major) =>
  execFileSync(...withNode(major, ['node', '-p', 'process.execPath']), { encoding: 'utf8' }).trim();

/** A new project, with its own PATH. */
class Project {
  folder = fs.mkdtempSync(path.join(scratch, 'project-'));
  #env;

  /**
   * @param {number} major
   * @param {boolean} hasCompiler
   */
  constructor(major, hasCompiler) {
    const bin = fs.mkdtempSync(path.join(scratch, 'bin-'));
    // pnpm's launchers are shell scripts.
    const programs = Object.fromEntries(
      ['sh', 'sed', 'dirname', 'uname'].map((name) => [name, findProgram(name)]),
    );
    for (const [name, file] of Object.entries({
      ...programs,
      node: nodeOf(major),
      npm: npmFile('bin/npm-cli.js'),
      npx: npmFile('bin/npx-cli.js'),
      pnpm: PNPM,
    }))
      fs.symlinkSync(String(file), path.join(bin, name));
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^npm_(?!config_(registry|cache|userconfig))/.test(name),
    );
    this.#env = {
      ...Object.fromEntries(inherited),
      PATH: hasCompiler ? bin + path.delimiter + process.env.PATH : bin,
      CCACHE_BASEDIR: scratch,
    };
    fs.cpSync(CONSUMERS, this.folder, { recursive: true });
    fs.writeFileSync(path.join(this.folder, 'package.json'), '{ "private": true }');
  }

  /** @param {string[]} words */
  try([command, ...args]) {
    const { status, stdout, stderr } = spawnSync(command, args, {
      cwd: this.folder,
      env: this.#env,
      encoding: 'utf8',
      timeout: 900_000,
    });
    return { status, output: stdout + stderr };
  }

  /** @param {string[]} words */
  run(...words) {
    const { status, output } = this.try(words);
    assert.equal(status, 0, `${words.join(' ')}\n${output}`);
    return output;
  }

  async hunt() {
    for (const script of ['hunt.cjs', 'hunt.mjs'])
      assert.match(this.run('node', script), /^leak orders line 1$/m);
    const port = String(await freePort());
    const flags = [
      '--url',
      `http://127.0.0.1:${port}/`,
      '--expiry',
      '0',
      '--min-runs',
      '300',
      '--max-runs',
      '1500',
      '--html',
      'page.html',
    ];
    const { status, output } = this.try([
      'npx',
      'heapline',
      'hunt',
      ...flags,
      '--',
      'node',
      'server.cjs',
      port,
    ]);
    assert.equal(status, 1, output);
    assert.match(output, /^1\. visits keeps/m);
  }
}

const QUIET = ['--no-audit', '--no-fund', '--prefer-offline'];

/** @param {Project} project With the release in it. */
function checkPackage(project) {
  const tool = (/** @type {string} */ name) => path.join(root, 'node_modules', name);
  const types = ['--typeRoots', tool('@types'), '--types', 'node'];
  project.run(
    'node',
    tool('typescript/bin/tsc'),
    '--noEmit',
    '--strict',
    '--module',
    'node16',
    '--target',
    'es2022',
    ...types,
    'types.cts',
    'types.mts',
  );
  const bundle = [
    'hunt.mjs',
    '--bundle',
    '--platform=node',
    '--format=esm',
    '--external:heapline',
    '--minify',
    '--sourcemap',
    '--outfile=dist/hunt.mjs',
  ];
  project.run(tool('.bin/esbuild'), ...bundle);
  assert.match(project.run('node', 'dist/hunt.mjs'), /^leak orders line 1$/m);

  assert.doesNotMatch(project.run('npx', 'heapline', 'build'), /Building/);
  fs.rmSync(path.join(project.folder, 'node_modules/heapline/prebuilds'), { recursive: true });
  for (const command of [
    ['node', 'hunt.cjs'],
    ['npx', 'heapline', 'build'],
  ]) {
    const { status, output } = project.try(command);
    assert.ok(status !== 0);
    assert.match(output, /\(ABI \d+\) on linux-\w+[^]*`npx heapline build`/);
  }
}

/** A copy of the checkout as git has it, with what has not been committed yet. */
function copyOfCheckout() {
  const folder = fs.mkdtempSync(path.join(scratch, 'checkout-'));
  const listed = execFileSync(
    'git',
    ['ls-files', '-z', '--cached', '--others', '--exclude-standard'],
    { cwd: root, encoding: 'utf8' },
  );
  for (const file of listed
    .split('\0')
    .filter((name) => name && fs.existsSync(path.join(root, name))))
    fs.cpSync(path.join(root, file), path.join(folder, file));
  return folder;
}

/** @type {Record<string, () => Promise<void>>} */
const CHECKS = {
  async release() {
    const flags = IS_QUICK ? ['--', '--as-built'] : [];
    for (const major of IS_QUICK ? NODE_MAJORS : [])
      execFileSync(...withNode(major, ['node', 'scripts/build.js']), { cwd: root });
    const printed = npm(['run', '--silent', 'release', ...flags], root);
    const tarball = String(printed.trim().split('\n').at(-1));
    execFileSync(path.join(root, 'node_modules/.bin/publint'), ['run', tarball, '--strict'], {
      stdio: 'inherit',
    });
    const packed = execFileSync('tar', ['-tf', tarball], { encoding: 'utf8' });
    assert.doesNotMatch(packed, /^package\/(test|bench|binding)/m);
    assert.match(packed, /^package\/docs\/errors\.md$/m);
    for (const major of NODE_MAJORS) {
      const installs = [
        ['npm', 'install', ...QUIET],
        ['pnpm', 'add', '--prefer-offline'],
      ];
      for (const install of installs.slice(0, IS_QUICK && major !== NODE_MAJORS[0] ? 1 : 2)) {
        const project = new Project(major, false);
        project.run(...install, '--ignore-scripts', tarball);
        await project.hunt();
        if (major === NODE_MAJORS[0] && install[0] === 'npm') checkPackage(project);
        console.log(`The release, with ${install[0]} on Node ${major}: fine`);
      }
    }
  },

  async source() {
    const checkout = copyOfCheckout();
    fs.symlinkSync(path.join(root, 'node_modules'), path.join(checkout, 'node_modules'));
    const { filename } = npmPack(['--pack-destination', scratch], checkout);
    const project = new Project(NODE_MAJORS[2], true);
    project.run('npm', 'install', ...QUIET, path.join(scratch, filename));
    await project.hunt();
    console.log('A tarball without binaries: fine');
  },

  async git() {
    const cwd = copyOfCheckout();
    const author = ['-c', 'user.name=check', '-c', 'user.email=check@localhost'];
    for (const args of [['init'], ['add', '.'], [...author, 'commit', '--message=All']])
      execFileSync('git', args, { cwd, stdio: 'pipe' });
    const project = new Project(NODE_MAJORS[0], true);
    project.run('npm', 'install', ...QUIET, '--allow-git=root', `git+${pathToFileURL(cwd).href}`);
    await project.hunt();
    console.log('A git URL: fine');
  },
};

main(async () => {
  try {
    for (const name of NAMES.length > 0 ? NAMES : Object.keys(CHECKS)) await CHECKS[name]();
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
});
