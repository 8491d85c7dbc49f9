'use strict';
// A probe without a process: it takes the steps of a hunt's schedule on a program that is only
// arithmetic, and writes down what a real probe would have seen. The program is one of programs.js,
// with any of DEFAULTS below.
const { Record } = require('../../lib/observe/driven/record.js');
const { huntSchedule } = require('../../lib/schedule/driven/hunt.js');
const { decideHunt } = require('../../lib/schedule/driven/terms.js');
const { randomFrom } = require('./programs.js');
const { holdersOf } = require('./simulated-holder.js');

const MB = 2 ** 20;
const HEAP_ROOM_BYTES = 4096 * MB;
const COST_MS = { measure: 30, snapshot: 400, read: 100 };
const ROUNDS = 3;
const DEFAULTS = {
  nativeBytesPerRun: 0,
  nativeNoiseBytes: 0,
  vectorBytesPerRun: 0,
  filesPerRun: 0,
  mostFiles: Infinity,
  descriptorLimit: 2 ** 20,
  /** Of a string that each run replaces by one of any length up to this, plus `valueGain` for each run. */
  valueBytes: 0,
  valueGain: 0,
};
const BUDGET = { warmup: 0, maxRuns: 500_000, maxMs: 30_000, expiryMs: 1000 };

class SimulatedProbe {
  seen = new Record({ allowanceBytes: 512 * MB, heapRoomBytes: HEAP_ROOM_BYTES });
  #period = 0;
  #interval = 0;
  #value = 0;

  constructor(program, budget) {
    Object.assign(this, DEFAULTS, program, { budget, random: randomFrom(program.seed + 1e6) });
    this.holders = holdersOf(program, this.random);
    this.runMs = program.callMs + 0.01 + 0.04 * this.random();
    this.warmUpBytes = 2e6 ** this.random();
    // Half of the programs have a heap that is large enough for censuses, which know only samples.
    this.takesCensuses = this.random() < 0.5;
  }

  // Warm-up is mostly over after a few hundred runs, and V8's own tables always vary a little.
  #bytes() {
    const warmUp = this.warmUpBytes * -Math.expm1(-this.seen.at / 150) + 400 * this.random();
    return Math.round(
      this.holders.reduce((total, { bytes }) => total + bytes, warmUp + this.#value),
    );
  }

  #readParts() {
    const { at } = this.seen;
    const vector = this.vectorBytesPerRun && 2 ** Math.ceil(Math.log2(at * this.vectorBytesPerRun));
    const native = at * this.nativeBytesPerRun + vector + this.nativeNoiseBytes * this.random();
    const files = 20 + Math.min(Math.floor(at * this.filesPerRun), this.mostFiles);
    const resources = {
      files,
      sockets: 0,
      threads: 11,
      children: 0,
      descriptorLimit: this.descriptorLimit,
    };
    return {
      at,
      heap: this.#bytes(),
      native,
      resources,
      buffers: 0,
      fragmentation: 0,
      unexplained: 0,
      code: 0,
      scripts: 0,
    };
  }

  #pass(ms, runs = 0) {
    this.seen.elapsedMs += Math.max(0, ms);
    const now = { ms: this.seen.elapsedMs, period: this.#period, interval: this.#interval };
    for (const holder of this.holders) holder.advance(runs, now);
  }

  #run({ span = Infinity, ms = Infinity, bytes = this.seen.allowanceBytes }) {
    const { seen, runMs } = this;
    const wanted = Math.max(1, Math.round(Math.min(span, ms / runMs)));
    const last = Math.min(seen.at + wanted, this.budget.maxRuns);
    while (seen.at < last) {
      const count = Math.min(last - seen.at, Math.ceil(wanted / 16), Math.ceil(seen.at / 16 + 1));
      seen.at += count;
      seen.workMs += count * runMs;
      this.#value = Math.round(this.valueBytes * this.random() + this.valueGain * seen.at);
      this.#pass(count * runMs, count);
      if (this.#bytes() >= bytes) break;
    }
  }

  #measure() {
    this.#pass(COST_MS.measure);
    this.seen.growthBytes = this.#bytes();
    this.seen.heapRoomBytes = HEAP_ROOM_BYTES - this.seen.growthBytes;
    this.seen.addLook(this.seen.growthBytes);
  }

  #wait(ms) {
    this.seen.noteWait(ms);
    this.#pass(ms);
  }

  #quiesce(waitMs) {
    this.#wait(waitMs);
    this.#run({ span: 2 });
    this.#measure();
  }

  #noteStart() {
    this.start = { value: this.#value, period: ++this.#period };
    for (const holder of this.holders)
      holder.start = { size: holder.size, storeBytes: holder.storeBytes };
    this.#pass(COST_MS.snapshot);
  }

  // See src/core/analysis/growth/leak_evidence.h, and census_estimates.cpp for a census.
  #rowOf(holder) {
    const { start, size, entryBytes, storeBytes } = holder;
    const cohorts = holder.cohorts(this.#interval ? 'samples' : 'count');
    const itemsByInterval = Array.from(
      { length: ROUNDS + 2 },
      (_, at) => cohorts.get(this.start.period + 1 + at) ?? 0,
    );
    const items = itemsByInterval.reduce((a, b) => a + b);
    const netBytes = (size - start.size) * entryBytes;
    let bornBytes = (items + (cohorts.get(this.start.period) ?? 0)) * entryBytes;
    if (this.#interval) {
      const sampled = items * this.#interval;
      bornBytes =
        Math.max(0, netBytes) < sampled * Math.min(0.6, 1 - 3 / Math.sqrt(items))
          ? sampled
          : Math.max(0, netBytes);
    }
    const [storeBytesBefore, storeBytesAfter] =
      storeBytes === start.storeBytes ? [0, 0] : [start.storeBytes, storeBytes];
    return holder.row({
      bytesDelta: netBytes + storeBytesAfter - storeBytesBefore,
      bornBytes: bornBytes + storeBytesAfter,
      itemsByInterval,
      storeBytesBefore,
      storeBytesAfter,
      largestStoreBytes: storeBytesAfter,
    });
  }

  #rowOfValue() {
    const holder = {
      root: { kind: 'variable', name: 'value' },
      segments: [],
      container: '(string)',
    };
    const figures = {
      bytesDelta: this.#value - this.start.value,
      bornBytes: this.#value,
      itemsByInterval: [0, 0, 0, 0, 1],
    };
    const store = { storeBytesBefore: 0, storeBytesAfter: 0, largestStoreBytes: 0 };
    return this.holders[0].row({ ...figures, ...store, holder, key: 'value', holderId: 'value' });
  }

  #window({ span, ms, waitMs, waitsFromRate, expectedBytes }) {
    const { seen } = this;
    this.#interval = this.takesCensuses
      ? Math.min(32_768, Math.max(256, expectedBytes / 2000, span / 25))
      : 0;
    const stackRuns = Math.min(300, span / 4);
    for (let round = 0; round <= ROUNDS; round++) {
      this.#period++;
      const goal =
        round < ROUNDS
          ? { span: (span - stackRuns) / ROUNDS, ms: ms / ROUNDS }
          : { span: stackRuns, ms: 600 };
      this.#run({
        ...goal,
        bytes: seen.growthBytes + (seen.allowanceBytes - seen.growthBytes) / (5 - round),
      });
      if (round < ROUNDS) this.#measure();
    }
    this.#period++;
    const [first, , last] = seen.looks.slice(-ROUNDS);
    this.#quiesce(
      Math.abs(last.totalBytes - first.totalBytes) < waitsFromRate * (last.at - first.at)
        ? 0
        : waitMs,
    );
    const rows = [...this.holders.map((holder) => this.#rowOf(holder)), this.#rowOfValue()];
    const notable = rows.filter(
      (row) => Math.abs(row.bytesDelta) >= 1024 || row.bornBytes >= 16_384,
    );
    seen.addWindow(
      notable.map((row) => ({ row })),
      ROUNDS + 1,
    );
    this.#interval = 0;
    this.#noteStart();
  }

  // As on a system where nothing can be sampled.
  #takeRounds({ rounds, span, ms, waitMs, interval }) {
    const readings = [this.#readParts()];
    for (let round = 1; round <= rounds; round++) {
      this.#run({ span, ms });
      this.#pass(COST_MS.measure + (round === rounds ? waitMs : 0));
      readings.push(this.#readParts());
    }
    if (interval) this.seen.native = { openings: [] };
    this.seen.addRounds(readings);
  }

  take(step) {
    const { seen } = this;
    const actions = {
      work: () => this.#run(step),
      wait: () => this.#wait(step.ms),
      measure: () => {
        this.#measure();
        if (seen.windows === 0) seen.addReadings([this.#readParts()]);
      },
      begin: () => {
        this.#quiesce(step.waitMs);
        seen.beginAtLastLook();
        this.#noteStart();
      },
      window: () => this.#window(step),
      read: () => {
        this.#run(step);
        this.#pass(COST_MS.read);
        for (const { row, claims } of step.holders)
          claims.push(
            this.holders.find(({ name }) => name === row.key)?.claim(seen.at, 1) ?? {
              at: seen.at,
              doubt: 'some',
            },
          );
      },
      readParts: () => this.#takeRounds(step),
    };
    actions[step.do]();
  }
}

/** Returns the decision, with what was `seen` and the true rate of the leak. */
function simulateHunt(program, options = {}, onStep = undefined) {
  const budget = { ...BUDGET, ...options };
  const probe = new SimulatedProbe(program, budget);
  for (const step of huntSchedule(probe.seen, budget)) {
    probe.take(step);
    onStep?.(step, probe.seen, budget);
  }
  return {
    ...decideHunt(probe.seen, budget),
    seen: probe.seen,
    trueRate: probe.holders[0].leakBytes,
  };
}

module.exports = { simulateHunt };
