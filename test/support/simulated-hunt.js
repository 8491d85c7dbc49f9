'use strict';
// A probe without a process: it takes the steps of a hunt's course on a program that is only
// arithmetic, and writes down what a real probe would have seen.
//
// A program is { runMs, stores } and any of DEFAULTS below. A store is a Map that gains
// an entry of `bytes` on one run in `every`, and drops its oldest beyond `limit` entries or after
// `lifetimeMs`. With `isBroken` it drops none, and with `isReadable` its code shows its bound. One with a
// `gain` is a Value.
const { course } = require('../../lib/hunt/course/course.js');

const MB = 2 ** 20;
const HEAP_ROOM_BYTES = 4096 * MB;
const COST_MS = { measure: 30, snapshot: 400, read: 100 };
const ROUNDS = 3;
const DEFAULTS = {
  warmUpBytes: 0,
  nativeBytesPerRun: 0,
  nativeNoiseBytes: 0,
  vectorBytesPerRun: 0,
  filesPerRun: 0,
  mostFiles: Infinity,
  descriptorLimit: 2 ** 20,
  seed: 1,
};
const BUDGET = { warmup: 0, maxRuns: 500_000, maxMs: 30_000, expiryMs: 1000, needsWindow: false };

// A number in [0, 1) that depends on nothing but the two arguments.
function chance(seed, n) {
  let bits = Math.imul(seed ^ n, 0x9e3779b1) + n;
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

// A Map's table has 28 bytes for each slot, and doubles.
const tableBytes = (entries) => 28 * 2 ** Math.ceil(Math.log2(Math.max(4, entries)));

class Store {
  #nextRun = 0;
  made = 0;
  dropped = 0;
  // How many had been made at each time, oldest first, as far as they may not have expired.
  #history = [];

  constructor(shape, seed) {
    Object.assign(this, { every: 1, ...shape, seed });
    this.#skipAhead();
  }

  #skipAhead() {
    this.#nextRun -= Math.log(1 - chance(this.seed, this.made)) * this.every;
  }

  advance(at, ms) {
    if (this.every === 1) this.made = at;
    else for (; this.#nextRun < at; this.#skipAhead()) this.made++;
    this.#history.push({ ms, made: this.made });
    if (!this.isBroken) {
      while (this.#history[0].ms + this.lifetimeMs <= ms) this.dropped = this.#history.shift().made;
      if (this.limit) this.dropped = Math.max(0, this.made - this.limit);
    }
  }

  get state() {
    return {
      made: this.made,
      dropped: this.dropped,
      tableBytes: tableBytes(this.made - this.dropped),
    };
  }

  get heldBytes() {
    return (this.made - this.dropped) * this.bytes + this.state.tableBytes;
  }

  // `states` are from the window's start and the end of each interval.
  rowOver(states, id, isFollowed) {
    const [first, last] = [states[0], states.at(-1)];
    const itemsByInterval = states
      .slice(1)
      .map(({ made }, at) => Math.max(0, made - Math.max(states[at].made, last.dropped)));
    const born = itemsByInterval.reduce((a, b) => a + b);
    const died = isFollowed ? 0 : Math.min(last.dropped, first.made) - first.dropped;
    const isRehashed = last.tableBytes !== first.tableBytes;
    const [before, after] = isRehashed ? [first.tableBytes, last.tableBytes] : [0, 0];
    return {
      key: this.name,
      holder: { root: { kind: 'variable', name: this.name }, segments: [], container: 'Map' },
      script: '/app.js',
      isIgnored: false,
      holderId: id,
      parentId: -id,
      path: [],
      isChain: false,
      isInternal: false,
      bytesDelta: (born - died) * this.bytes + after - before,
      countDelta: born - died,
      externalBytesDelta: 0,
      objectsDelta: born - died,
      bornBytes: born * this.bytes + after,
      diedBytes: died * this.bytes + before,
      itemsByInterval,
      storeBytesBefore: before,
      storeBytesAfter: after,
      largestStoreBytes: after,
      kept: [],
      itemClass: 'Object',
      sharesWith: -1,
      stack: [{ functionName: 'run', file: '/app.js', line: 1, column: 1 }],
      specimen: null,
    };
  }

  get claim() {
    const { limit, lifetimeMs, every, isReadable } = this;
    const room = limit - (this.made - this.dropped);
    if (!isReadable) return { onlyGains: false };
    return {
      onlyGains: !limit && !lifetimeMs,
      ...(room >= 0 && { limit: { limit, spanLeft: room * every } }),
      ...(lifetimeMs && { lifetime: { ms: lifetimeMs, isSure: true } }),
    };
  }
}

// One string, which each run replaces by another of up to `bytes`, plus `gain` for each run so far.
class Value extends Store {
  get heldBytes() {
    return Math.round(this.bytes * chance(this.seed + 99, this.made) + this.gain * this.made);
  }

  get state() {
    return { ...super.state, heldBytes: this.heldBytes };
  }

  rowOver(states, id) {
    const [diedBytes, bornBytes] = [states[0].heldBytes, states.at(-1).heldBytes];
    const row = super.rowOver(states, id);
    return {
      ...row,
      holder: { ...row.holder, container: '(string)' },
      bytesDelta: bornBytes - diedBytes,
      countDelta: 0,
      objectsDelta: 0,
      bornBytes,
      diedBytes,
      itemsByInterval: states.slice(1).map((_, at) => Number(at === states.length - 2)),
      storeBytesBefore: 0,
      storeBytesAfter: 0,
      largestStoreBytes: 0,
    };
  }
}

class SimulatedProbe {
  #hasWaited = false;
  #lastRoundMs = 0;
  seen = {
    version: 1,
    at: 0,
    elapsedMs: 0,
    workMs: 0,
    growthBytes: 0,
    allowanceBytes: 512 * MB,
    heapRoomBytes: HEAP_ROOM_BYTES,
    curve: [],
    parts: [],
    trials: [],
    windows: [],
    claims: [],
  };

  constructor({ stores = [], ...program }, budget) {
    Object.assign(this, DEFAULTS, program, { budget });
    this.stores = stores.map(
      (shape, at) => new ('gain' in shape ? Value : Store)(shape, this.seed + at),
    );
  }

  // Warm-up is mostly over after a few hundred runs, and V8's own tables always vary a little.
  #bytes() {
    const { at } = this.seen;
    const warmUp = this.warmUpBytes * (1 - Math.exp(-at / 150)) + 400 * chance(this.seed, at);
    return Math.round(this.stores.reduce((total, store) => total + store.heldBytes, warmUp));
  }

  #nativeBytes() {
    const { at } = this.seen;
    const vector = this.vectorBytesPerRun && 2 ** Math.ceil(Math.log2(at * this.vectorBytesPerRun));
    const noise = this.nativeNoiseBytes * chance(this.seed, at);
    return Math.round(at * this.nativeBytesPerRun + vector + noise);
  }

  #resources() {
    const files = 20 + Math.min(Math.floor(this.seen.at * this.filesPerRun), this.mostFiles);
    return { files, sockets: 0, threads: 11, children: 0, descriptorLimit: this.descriptorLimit };
  }

  #pass(ms) {
    this.seen.elapsedMs += Math.max(0, ms);
    for (const store of this.stores) store.advance(this.seen.at, this.seen.elapsedMs);
  }

  #run({ span = Infinity, ms = Infinity, bytes = this.seen.allowanceBytes }) {
    const { seen, runMs } = this;
    const first = seen.at;
    const wanted = Math.max(1, Math.round(Math.min(span, ms / runMs)));
    const last = Math.min(first + wanted, this.budget.maxRuns);
    while (seen.at < last) {
      const count = Math.min(last - seen.at, Math.ceil(wanted / 16), Math.ceil(seen.at / 16 + 1));
      seen.at += count;
      seen.workMs += count * runMs;
      this.#pass(count * runMs);
      if (this.#bytes() >= bytes) break;
    }
    return seen.at - first;
  }

  #measure() {
    this.#pass(COST_MS.measure);
    const { at, workMs, curve } = this.seen;
    const heap = (this.seen.growthBytes = this.#bytes());
    this.seen.heapRoomBytes = HEAP_ROOM_BYTES - heap;
    curve.push({ at, bytes: heap });
    const others = { buffers: 0, fragmentation: 0, unexplained: 0, code: 0, scripts: 0 };
    return {
      at,
      workMs,
      heap,
      native: this.#nativeBytes(),
      resources: this.#resources(),
      ...others,
    };
  }

  #quiesce(waitMs) {
    this.#lastRoundMs = this.seen.elapsedMs;
    this.#pass(waitMs);
    const span = this.#run({ span: 2 });
    this.#measure();
    return span;
  }

  #window({ span, ms, waitMs, waitsFromRate, followedKeys, waited }) {
    const { seen, stores } = this;
    const from = seen.at;
    const states = [this.startStates];
    const [spans, parts] = [[], []];
    const stackRuns = Math.min(300, span / 4);
    for (let round = 0; round <= ROUNDS; round++) {
      const goal =
        round < ROUNDS
          ? { span: (span - stackRuns) / ROUNDS, ms: ms / ROUNDS }
          : { span: stackRuns, ms: 600 };
      const bytes = seen.growthBytes + (seen.allowanceBytes - seen.growthBytes) / (5 - round);
      spans.push(this.#run({ ...goal, bytes }));
      if (round < ROUNDS) parts.push(this.#measure());
      states.push(stores.map((store) => store.state));
    }
    const [first, , last] = seen.curve.slice(-ROUNDS);
    const before = !this.#hasWaited;
    this.#hasWaited = !(Math.abs(last.bytes - first.bytes) < waitsFromRate * (last.at - first.at));
    spans.push(this.#quiesce(this.#hasWaited ? waitMs : 0));
    states.push(this.#snapshot());
    const rows = stores
      .map((store, at) =>
        store.rowOver(
          states.map((all) => all[at]),
          at + 1,
          followedKeys.includes(store.name),
        ),
      )
      .filter((row) => row.bytesDelta > 0);
    const skippedWaits = { before, after: !this.#hasWaited };
    const window = { from, span: seen.at - from, spans, parts, rows, skippedWaits };
    seen.windows.push({ ...window, followedKeys, waited });
  }

  #snapshot() {
    this.startStates = this.stores.map((store) => store.state);
    this.#pass(COST_MS.snapshot);
    return this.startStates;
  }

  #try({ part, suspectedRate, rounds, span, ms, waitMs }) {
    const points = [];
    for (let round = 0; round <= rounds; round++) {
      if (round > 0) this.#run({ span, ms });
      this.#pass(waitMs + COST_MS.measure);
      points.push({ at: this.seen.at, bytes: this.#nativeBytes() });
    }
    this.seen.trials.push({ part, suspectedRate, points });
  }

  // As on a system where nothing can be sampled.
  #sample({ rounds, firstSpan, span, ms }) {
    const readings = [];
    for (let round = 0; round <= rounds; round++) {
      if (round > 0) this.#run({ span: round === 1 ? firstSpan : span, ms });
      this.#pass(COST_MS.measure);
      readings.push({
        at: this.seen.at,
        native: this.#nativeBytes(),
        resources: this.#resources(),
      });
    }
    this.seen.native = { readings, openings: [] };
  }

  #read({ rows, span, ms }) {
    const { seen } = this;
    this.#run({ span, ms });
    this.#pass(COST_MS.read);
    for (const row of rows) {
      const { claim } = this.stores[row.holderId - 1];
      seen.claims.push({ row, window: seen.windows.length - 1, at: seen.at, ...claim });
    }
  }

  take(step) {
    const { seen } = this;
    const actions = {
      work: () => this.#run(step),
      measure: () => (seen.windows.length > 0 ? this.#measure() : seen.parts.push(this.#measure())),
      try: () => this.#try(step),
      sample: () => this.#sample(step),
      read: () => this.#read(step),
      window: () => this.#window(step),
      begin: () => {
        this.#quiesce(step.waitMs);
        this.#snapshot();
        this.#hasWaited = step.waitMs > 0;
      },
      recheck: () => {
        this.#pass(this.#lastRoundMs + step.afterMs - seen.elapsedMs);
        seen.windows.at(-1).lateFallBytes = seen.curve.at(-1).bytes - this.#bytes();
      },
    };
    actions[step.do]();
  }
}

// Returns the observations.
function simulateHunt(program, options = {}) {
  const budget = { ...BUDGET, ...options };
  const probe = new SimulatedProbe(program, budget);
  for (const step of course(probe.seen, budget)) probe.take(step);
  return probe.seen;
}

module.exports = { simulateHunt };
