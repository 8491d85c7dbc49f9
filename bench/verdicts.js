'use strict';
// Whether the verdicts are right on programs that nobody wrote down. Each runs as a real process, under
// a command with its default limits. test/support/programs.js makes them, and knows their truth.
//   PROGRAMS=50 COMMANDS=diagnose,run SEED=1000 npm run bench -- verdicts
const { execFile, spawn } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { runInLanes } = require('../lib/hunt/lanes.js');
const { driverOf, sourceOf } = require('../test/support/program-source.js');
const { programOf } = require('../test/support/programs.js');
const { median } = require('./compare.js');

const LIB = path.join(__dirname, '../lib');
const HEAPLINE = `require(${JSON.stringify(path.join(LIB, 'index.js'))})`;
/** A watcher never says `clean`. A leak of small integers takes a while to come to megabytes. */
const WATCH_MS = { sound: 15 * 60_000, leaking: 40 * 60_000 };

/** @typedef {Pick<import('../lib/types').LeakReport, 'verdict' | 'reason'> & { leaks: { holder?: string }[] }} Outcome */

/** @type {(cwd: string, args: string[]) => Promise<string>} Its output, whatever its exit status. */
const node = (cwd, args) =>
  new Promise((resolve) =>
    execFile(process.execPath, args, { cwd, maxBuffer: 2 ** 28 }, (_, stdout, stderr) =>
      resolve(stdout || stderr),
    ),
  );

/** @type {(cwd: string, ...args: string[]) => Promise<string>} */
const heapline = (cwd, command, ...args) =>
  node(cwd, [path.join(LIB, 'cli/heapline.js'), command, '--json', ...args]);

/** @type {(cwd: string, code: string) => string} */
function mainWith(cwd, code) {
  fs.writeFileSync(path.join(cwd, 'main.js'), code);
  return 'main.js';
}

/**
 * Most commands mostly wait, so several run at once.
 * @type {Record<string, { atOnce: number, report: (cwd: string, program: any) => Promise<string> }>}
 */
const COMMANDS = {
  findLeaks: {
    atOnce: 3,
    report: (cwd) =>
      node(cwd, [
        mainWith(
          cwd,
          `${HEAPLINE}.findLeaks(require('./program.js').callSlowly).then((report) => console.log(JSON.stringify(report)))`,
        ),
      ]),
  },
  hunt: {
    atOnce: 2,
    report(cwd, { seed }) {
      const port = 21_000 + (seed % 9000);
      const server = `const { callSlowly } = require('./program.js');
        require('node:http').createServer((_, response) => response.end(void callSlowly())).listen(${port}, '127.0.0.1');`;
      return heapline(
        cwd,
        'hunt',
        '--url',
        `http://127.0.0.1:${port}/`,
        '--',
        process.execPath,
        mainWith(cwd, server),
      );
    },
  },
  diagnose: {
    atOnce: 25,
    async report(cwd, program) {
      const args = [
        '--require',
        path.join(LIB, 'register.js'),
        mainWith(cwd, driverOf(program, 1)),
      ];
      const target = spawn(process.execPath, args, { cwd, stdio: 'ignore' });
      await sleep(1000 + program.ageMs);
      return heapline(cwd, 'diagnose', String(target.pid)).finally(() => target.kill('SIGKILL'));
    },
  },
  // A job that ends by itself is never known to leak, so these end by a signal.
  run: {
    atOnce: 8,
    report: (cwd, program) =>
      heapline(
        cwd,
        'run',
        '--',
        process.execPath,
        mainWith(
          cwd,
          `${driverOf(program, 6)} process.on('exit', () => process.kill(process.pid)); setTimeout(() => clearInterval(driver), 20_000);`,
        ),
      ),
  },
  series: {
    atOnce: 4,
    async report(cwd, program) {
      const snapshots = `let taken = 0;
        setInterval(() => {
          if (ms < 4000 * (taken + 1)) return;
          require('node:v8').writeHeapSnapshot();
          if (++taken === 6) process.exit();
        }, 20);`;
      await node(cwd, [mainWith(cwd, driverOf(program, 6) + snapshots)]);
      return heapline(
        cwd,
        'diff',
        ...fs.readdirSync(cwd).filter((name) => name.endsWith('.heapsnapshot')),
      );
    },
  },
  watch: {
    atOnce: 50,
    report: (cwd, program) =>
      node(cwd, [
        mainWith(
          cwd,
          `${driverOf(program, 0.1)}
          const end = (...leaks) => {
            console.log(JSON.stringify({ verdict: leaks.length > 0 ? 'leak' : 'clean', leaks, reason: '' }));
            process.exit();
          };
          ${HEAPLINE}.watch().on('leak', end);
          setTimeout(end, ${program.leaks ? WATCH_MS.leaking : WATCH_MS.sound});`,
        ),
      ]),
  },
};

/**
 * @param {string} command
 * @param {number} seed
 */
async function tryProgram(command, seed) {
  const program = programOf(seed, command);
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'heapline-verdicts-'));
  fs.writeFileSync(path.join(cwd, 'program.js'), sourceOf(program));
  const startMs = performance.now();
  const output = await COMMANDS[command].report(cwd, program);
  /** @type {Outcome} */
  const { verdict, reason, leaks } = output.startsWith('{')
    ? JSON.parse(output)
    : { verdict: 'failed', reason: output, leaks: [] };
  const wrong = { clean: 'wrongly clean', leak: 'false alarm' }[String(verdict)] ?? verdict;
  const result = verdict === (program.leaks ? 'leak' : 'clean') ? 'right' : wrong;
  if (result === 'right') fs.rmSync(cwd, { recursive: true });
  else {
    fs.writeFileSync(path.join(cwd, 'report.json'), output);
    console.error(
      `${command}, ${result} in ${cwd}: ${JSON.stringify(program)}\n  ${leaks.map(({ holder }) => holder).join(', ')} ${reason}`,
    );
  }
  return { result, leaks: program.leaks, seconds: (performance.now() - startMs) / 1000 };
}

module.exports = async function benchVerdicts() {
  const {
    PROGRAMS = 50,
    SEED = 1000,
    COMMANDS: names = Object.keys(COMMANDS).join(),
  } = process.env;
  /** @type {Record<string, object>} */
  const rows = {};
  for (const command of names.split(',')) {
    /** @type {Awaited<ReturnType<typeof tryProgram>>[]} */
    const tried = [];
    await runInLanes(Number(SEED), Number(PROGRAMS), COMMANDS[command].atOnce, async (seed) =>
      tried.push(await tryProgram(command, seed)),
    );
    const counts = ['right', 'wrongly clean', 'false alarm', 'inconclusive', 'failed'].map(
      (name) => [name, tried.filter(({ result }) => result === name).length],
    );
    rows[command] = {
      programs: tried.length,
      leaking: tried.filter(({ leaks }) => leaks).length,
      ...Object.fromEntries(counts),
      'median s': Math.round(median(tried.map(({ seconds }) => seconds))),
    };
  }
  console.table(rows);
};
