'use strict';
// The container of a program from programs.js, as arithmetic.
const { entryBytesOf } = require('./programs.js');

const SLOT_BYTES = { Map: 28, Set: 20, Array: 8, Object: 36 };

class SimulatedHolder {
  /** Oldest first. Each has a `count`, the `ms` and the `period` of its birth, and its `samples`. */
  #mortal = [];
  #kept = [];
  #owed = 0;
  #sweptMs = 0;
  #capacity = 4;
  calls = 0;
  size = 0;

  constructor(name, program, random) {
    Object.assign(this, { name, program, random, entryBytes: entryBytesOf(program) });
  }

  #poisson(mean) {
    if (mean > 50) return Math.round(mean + Math.sqrt(12 * mean) * (this.random() - 0.5));
    let count = 0;
    for (let left = mean + Math.log(this.random()); left > 0; left += Math.log(this.random()))
      count++;
    return count;
  }

  #add(list, count, { ms, period, interval }) {
    if (count <= 0) return;
    const samples = interval ? this.#poisson((count * this.entryBytes) / interval) : 0;
    list.push({ count, ms, period, samples });
    this.size += count;
  }

  #drop(count) {
    while (count > 0 && this.#mortal.length > 0) {
      const [oldest] = this.#mortal;
      const taken = Math.min(count, oldest.count);
      oldest.samples -= Math.floor((oldest.samples * taken) / oldest.count + this.random());
      [oldest.count, this.size, count] = [oldest.count - taken, this.size - taken, count - taken];
      if (oldest.count <= 0) this.#mortal.shift();
    }
  }

  #dropUntil(ms) {
    while (this.#mortal[0]?.ms <= ms) this.#drop(this.#mortal[0].count);
  }

  get #mortals() {
    return this.#mortal.reduce((total, { count }) => total + count, 0);
  }

  /** `now` has the `ms`, the `period` that births are counted in, and the sampling `interval`. */
  advance(calls, now) {
    const { removal, missed, every, count: bound, lifetimeMs } = this.program;
    const before = this.calls;
    this.calls += calls;
    let born = every * (Math.floor(this.calls / every) - Math.floor(before / every));
    if (removal === 'keys')
      born = Math.min(
        bound - this.size,
        this.#poisson((bound - this.size) * -Math.expm1(-calls / bound)),
      );
    const kept = removal === 'keys' ? born : Math.floor((this.#owed += born * missed));
    if (removal !== 'keys') this.#owed -= kept;
    this.#add(this.#kept, kept, now);
    this.#add(this.#mortal, born - kept, now);
    if (removal === 'limit') this.#drop(this.#mortals - Math.floor(bound * (1 - missed)));
    if (
      (removal === 'clear' || removal === 'batch') &&
      Math.floor(this.calls / bound) > Math.floor(before / bound)
    )
      this.#drop(this.#mortals - Math.floor((this.calls % bound) * (1 - missed)));
    if (removal === 'done' || removal === 'timer') this.#dropUntil(now.ms - lifetimeMs);
    if (removal === 'sweep' && now.ms - this.#sweptMs >= lifetimeMs / 2) {
      this.#sweptMs = now.ms - ((now.ms - this.#sweptMs) % (lifetimeMs / 2));
      this.#dropUntil(this.#sweptMs - lifetimeMs / 2);
    }
    const growth = this.program.container === 'Array' ? 1.5 : 2;
    while (this.size > this.#capacity) this.#capacity = Math.ceil(growth * this.#capacity);
    while (this.size < this.#capacity / 4 && this.#capacity > 4) this.#capacity /= 2;
  }

  get usedStoreBytes() {
    return SLOT_BYTES[this.program.container] * this.size;
  }

  get storeBytes() {
    return SLOT_BYTES[this.program.container] * this.#capacity;
  }

  get bytes() {
    return this.size * this.entryBytes + this.storeBytes;
  }

  /** The rate of its leak, for each call. */
  get leakBytes() {
    return this.program.missed * (this.entryBytes + SLOT_BYTES[this.program.container]);
  }

  /** By period, the `count` or the `samples` of the entries that live. */
  cohorts(figure) {
    const byPeriod = new Map();
    if (this.entryBytes > 0)
      for (const batch of [...this.#kept, ...this.#mortal])
        byPeriod.set(batch.period, (byPeriod.get(batch.period) ?? 0) + batch[figure]);
    return byPeriod;
  }

  /** What a reader of its code would find. `callsPerUnit` converts to the unit of `at`. */
  claim(at, callsPerUnit, sinceLast = Infinity) {
    const { removal, isHidden, count, lifetimeMs, container } = this.program;
    const startsOver = removal === 'clear' || removal === 'batch';
    const isByCount = removal === 'limit' || startsOver;
    const isByTime = ['done', 'timer', 'sweep'].includes(removal);
    const left = startsOver ? count - (this.calls % count) : Math.max(0, count - this.calls);
    return {
      at,
      doubt: removal === 'none' ? 'none' : isByCount || removal === 'sweep' ? 'much' : 'some',
      mayDrop: removal !== 'none' && removal !== 'keys',
      mayBeMemo: container !== 'Array',
      hasTimer: isByTime,
      ...(!isHidden &&
        isByCount &&
        this.calls - count < sinceLast * callsPerUnit + (startsOver ? Infinity : 0) && {
          limit: {
            limit: count,
            spanLeft: left / callsPerUnit,
            ...(left > 0 && { lapSpan: count / callsPerUnit, wraps: removal === 'batch' }),
          },
        }),
      ...(!isHidden && isByTime && { lifetime: { ms: lifetimeMs, isSure: true } }),
    };
  }

  row(figures) {
    const holder = {
      root: { kind: 'variable', name: this.name },
      segments: [],
      container: this.program.container,
    };
    const stack = [{ functionName: 'call', file: '/app.js', line: 1, column: 1 }];
    const itemClass = this.entryBytes > 0 ? 'Object' : '';
    const ids = {
      key: this.name,
      holderId: this.name,
      parentId: `of ${this.name}`,
      sharesWith: [],
    };
    return {
      ...ids,
      holder,
      script: '/app.js',
      path: [],
      kept: [],
      stack,
      itemClass,
      externalBytesDelta: 0,
      ...figures,
    };
  }
}

/** The program's own container, and what every server has beside it. */
function holdersOf(program, random) {
  const sound = { container: 'Map', missed: 0, every: 1, isHidden: true };
  const bystanders = {
    inFlight: { ...sound, removal: 'done', lifetimeMs: 200, words: 40 },
    pages: { ...sound, removal: 'limit', count: 500, words: 100 },
  };
  return Object.entries({ subject: program, ...(program.hasBystanders && bystanders) }).map(
    ([name, one]) => new SimulatedHolder(name, one, random),
  );
}

module.exports = { holdersOf };
