'use strict';
// The programs of programs.js as the commands that drive nothing would see them. Each function returns
// the decision, with the true rate of the leak.
const { followedTerms, thinOut } = require('../../lib/schedule/followed.js');
const { areAllSure, liveTerms, nextLookMs } = require('../../lib/schedule/live.js');
const { storedTerms } = require('../../lib/schedule/stored.js');
const { watchedTerms } = require('../../lib/schedule/watched.js');
const { LIVE } = require('../../lib/verdict/policy.js');
const { decide } = require('../../lib/verdict/verdict.js');
const { LOADS, randomFrom } = require('./programs.js');
const { holdersOf } = require('./simulated-holder.js');

const BASE_BYTES = 5e6;
const JOB_MS = 20_000;

class SimulatedProcess {
  looks = [];
  ms = 0;
  #owed = 0;
  #number = 0;
  interval = 0;

  /** `loadPace` is how many seconds of the load's shape pass in one of the program's. */
  constructor(program, { tickMs, loadPace = 1 }) {
    Object.assign(this, { program, tickMs, loadPace, random: randomFrom(program.seed + 1e6) });
    this.holders = holdersOf(program, this.random);
    // Optimized code allocates several objects as one, which makes their samples stand for more or less.
    this.bias = 0.8 + 0.5 * this.random();
  }

  runUntil(ms) {
    for (; this.ms < ms; this.ms += this.tickMs) {
      const load = LOADS[this.program.load]((this.loadPace * this.ms) / 1000);
      const calls = Math.floor(
        (this.#owed += (load * this.program.perSecond * this.tickMs) / 1000),
      );
      this.#owed -= calls;
      const now = {
        ms: this.ms + this.tickMs,
        period: this.#number,
        interval: this.interval / this.bias,
      };
      for (const holder of this.holders) holder.advance(calls, now);
    }
  }

  /** A census leaves out the room that storage does not use. A snapshot has it, and every object. */
  look({ isStored = false } = {}) {
    const levels = this.holders.map((holder) => {
      const storeBytes = isStored ? holder.storeBytes : holder.usedStoreBytes;
      const cohorts = [...holder.cohorts(isStored ? 'count' : 'samples')].filter(
        ([, count]) => count > 0,
      );
      return {
        bytes: holder.size * holder.entryBytes + storeBytes,
        storeBytes,
        externalBytes: 0,
        cohorts,
        grainBytes: isStored ? holder.entryBytes : this.interval,
      };
    });
    const { calls } = this.holders[0];
    this.looks.push({
      number: this.#number++,
      at: this.ms / 1000,
      ms: this.ms,
      // Part of what a program allocates does not follow its load.
      work: isStored ? this.#number : calls + (0.2 * this.program.perSecond * this.ms) / 1000,
      totalBytes: levels.reduce(
        (total, { bytes }) => total + bytes,
        BASE_BYTES + 2e4 * this.random(),
      ),
      externalBytes: 0,
      levels: new Map(levels.entries()),
      cohortsSince: 0,
    });
  }

  decide(terms, { looks = this.looks, parts = [], readsCode = true } = {}) {
    const [before, last] = [looks.at(-2) ?? looks[0], looks.at(-1)];
    const perSecond = (this.holders[0].calls * 1000) / this.ms;
    const holders = this.holders.map((holder, id) => ({
      id,
      row: holder.row({ bytesDelta: 0 }),
      span: 1,
      claims:
        readsCode && before !== last ? [holder.claim(last.at, perSecond, last.at - before.at)] : [],
    }));
    const decision = decide({ looks, holders, parts, heapRoomBytes: 2 ** 32 }, terms);
    return { ...decision, looks, trueRate: this.holders[0].leakBytes * perSecond };
  }
}

/** `partsUntil` gives the parts of memory outside the heap, as read up to a second. */
function simulateDiagnosis(program, { seconds = 120, partsUntil = () => [] } = {}) {
  const target = new SimulatedProcess(program, { tickMs: 100 });
  target.runUntil(program.ageMs);
  target.interval = 32_768;
  for (let dueMs = 0; ;) {
    target.runUntil(program.ageMs + dueMs);
    target.look();
    const second = dueMs / 1000;
    const decision = target.decide(liveTerms(target.looks, LIVE.min.bytes), {
      parts: partsUntil(second),
    });
    dueMs = nextLookMs(
      { startMs: dueMs, tookMs: 300, number: target.looks.length, decisions: [decision] },
      seconds * 1000,
    );
    if (
      dueMs === undefined ||
      areAllSure([decision], { seconds: second, allowedSeconds: seconds, canBeClean: true })
    )
      return { ...decision, second };
  }
}

function simulateJob(program) {
  const job = new SimulatedProcess(program, { tickMs: 50, loadPace: 6 });
  job.interval = 131_072;
  const growth = 1.15 + 0.35 * job.random();
  for (let ms = 0; ms < JOB_MS; ms = Math.max(ms + 500, growth * ms)) {
    job.runUntil(ms);
    job.look();
  }
  job.runUntil(JOB_MS);
  job.look();
  const looks = thinOut(job.looks.map((look) => ({ ...look, atMs: look.ms })));
  return job.decide(followedTerms(looks.at(-1), { lifeMs: JOB_MS, commandMs: JOB_MS }), { looks });
}

function simulateSeries(program) {
  const target = new SimulatedProcess(program, { tickMs: 50, loadPace: 6 });
  for (let file = 1; file <= 6; file++) {
    target.runUntil(4000 * file);
    target.look({ isStored: true });
  }
  return target.decide(storedTerms(target.looks, 0), { readsCode: false });
}

/** It has a leak if any census in twenty minutes says so, and is otherwise clean. */
function simulateWatch(program) {
  const target = new SimulatedProcess(program, { tickMs: 1000, loadPace: 0.1 });
  target.interval = 524_288;
  for (let ms = 160_000; ; ms += 100_000) {
    target.runUntil(ms);
    target.look();
    const decision = target.decide(watchedTerms(target.looks, { minBytes: 0, intervalMs: 10_000 }));
    if (decision.verdict === 'leak' || ms > 1_200_000)
      return { ...decision, verdict: decision.verdict === 'leak' ? 'leak' : 'clean' };
  }
}

module.exports = { simulateDiagnosis, simulateJob, simulateSeries, simulateWatch };
