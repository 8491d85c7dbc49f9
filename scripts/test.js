'use strict';
// Runs the test suites.
//   node scripts/test.js [core] [js] [v8] [census] [binary] [sanitized] [sanitized-addon] [long]     default: core js
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { ensureBrowser } = require('./browser.js');
const { cache, main, root, run, runQuietly } = require('./run.js');

/** @param {boolean} sanitize */
function testCore(sanitize) {
  const folder = path.join(cache, sanitize ? 'core-sanitized' : 'core');
  console.error(`Building the core's tests${sanitize ? ' with ASan and UBSan' : ''}…`);
  runQuietly('cmake', ['-S', root, '-B', folder, `-DHEAPLINE_SANITIZE=${sanitize ? 'ON' : 'OFF'}`]);
  runQuietly('cmake', ['--build', folder, '--parallel', String(os.availableParallelism())]);
  run(path.join(folder, process.platform === 'win32' ? 'Debug/core_tests.exe' : 'core_tests'), []);
}

/** Those that need nothing but the addon, on any platform. */
const OF_THE_BINARY = [
  'memory',
  'sampler',
  'tracker',
  'heap',
  'diff',
  'files',
  'reading',
  'redaction',
  'hunt-options',
];
/** Those that are closest to V8. All four majors' whole suites would take CI too long. */
const CLOSE_TO_V8 = [
  'memory',
  'sampler',
  'tracker',
  'heap',
  'faults',
  'cycles',
  'devtools-numbers',
  'outside-heap',
  'native-sampler',
  'walker',
  'walker-oracle',
  'walker-timeline',
  'inspect',
  'snapshot-ids',
  'heap-limit',
  'tracing',
];
/** Whole verdicts that rest on the walker's censuses, and what depends on Node's own insides. */
const BY_CENSUS = ['hunt-census', 'run', 'run-reach', 'attach-harmless', 'debug-container'];

const allFiles = () =>
  fs
    .readdirSync(path.join(root, 'test'))
    .flatMap((name) => /(.*)\.test\.js$/.exec(name)?.[1] ?? []);

/**
 * @param {string[]} names
 * @param {NodeJS.ProcessEnv} env
 */
function testJavaScript(names, env, cwd = root) {
  const flags = [
    '--test',
    '--test-reporter=spec',
    `--test-concurrency=${os.availableParallelism() + 1}`,
  ];
  run(process.execPath, [...flags, ...names.map((name) => path.join('test', `${name}.test.js`))], {
    cwd,
    env: { ...process.env, ...env },
  });
}

/** In a copy of the project, so that the usual binary stays. */
function testSanitizedAddon() {
  const folder = path.join(cache, 'asan');
  for (const name of [
    'binding.gyp',
    'package.json',
    'dist',
    'examples',
    'lib',
    'scripts',
    'src',
    'test',
  ]) {
    fs.rmSync(path.join(folder, name), { recursive: true, force: true });
    fs.cpSync(path.join(root, name), path.join(folder, name), {
      recursive: true,
      preserveTimestamps: true,
    });
  }
  fs.rmSync(path.join(folder, 'node_modules'), { force: true });
  fs.symlinkSync(path.join(root, 'node_modules'), path.join(folder, 'node_modules'));
  const flags = {
    CXXFLAGS: '-fsanitize=address -O1 -g1 -fno-omit-frame-pointer',
    LDFLAGS: '-fsanitize=address',
  };
  run(process.execPath, ['scripts/build.js'], { cwd: folder, env: { ...process.env, ...flags } });
  // ASan must be loaded first, and after the C++ runtime it cannot see exceptions being thrown.
  const libraries = ['libasan.so', 'libstdc++.so'].map((name) =>
    execFileSync('c++', [`-print-file-name=${name}`], { encoding: 'utf8' }).trim(),
  );
  // Node frees little at its exit, so leaks are left to scripts/endurance.js.
  const env = {
    LD_PRELOAD: libraries.join(' '),
    ASAN_OPTIONS: 'detect_leaks=0:handle_segv=0:quarantine_size_mb=32',
  };
  testJavaScript(
    [
      ...OF_THE_BINARY,
      'faults',
      'cycles',
      'fork',
      'walker-oracle',
      'walker-timeline',
      'native-sampler',
    ],
    env,
    folder,
  );
}

/** What takes too long for each change. */
function testAtLength() {
  const sweeps = allFiles().filter((name) =>
    fs.readFileSync(path.join(root, `test/${name}.test.js`), 'utf8').includes('support/sweep.js'),
  );
  testJavaScript([...sweeps, 'walker-oracle'], { LONG: '1', SEEDS: '30' });
  testSanitizedAddon();
  run(process.execPath, ['scripts/fuzz.js', '120']);
}

/** @type {Record<string, () => void>} */
const SUITES = {
  core: () => testCore(false),
  js: () => testJavaScript(allFiles(), { CHROME_PATH: ensureBrowser() }),
  v8: () => testJavaScript(CLOSE_TO_V8, { CHROME_PATH: ensureBrowser() }),
  census: () => testJavaScript(BY_CENSUS, {}),
  binary: () => testJavaScript(OF_THE_BINARY, {}),
  sanitized: () => testCore(true),
  'sanitized-addon': testSanitizedAddon,
  long: testAtLength,
};

main(() => {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : ['core', 'js']) {
    if (!SUITES[name])
      throw new Error(`Expected one of ${Object.keys(SUITES).join(', ')}, but got ${name}.`);
    SUITES[name]();
  }
});
