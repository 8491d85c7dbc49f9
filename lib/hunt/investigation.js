'use strict';
// The second part of a hunt: windows, until every holder that grows is explained or the budget ends.
const { now } = require('../native/loop.js');
const { findCauses } = require('./causes.js');
const { greatestFall, judge } = require('./judge.js');
const { runningSources } = require('./running-code.js');
const { FAINT_BYTES_PER_RUN, STRETCH, lastStretch, since, slopeOf } = require('./screen.js');

/** @typedef {import('./causes.js').Cause} Cause */
/** @typedef {import('./options.js').Settings} Settings */

const MAX_WINDOWS = 5;
/** V8's feedback and hidden classes stay under this once a program is warm. */
const STRAY = { bytesPerRun: 200, bytes: 512 * 1024 };
/** Timers are late on a busy machine. */
const EXPIRY_MARGIN = 1.1;
/** A snapshot's cost grows with the heap, so a window on a fast leak is kept short. */
const FAST_LEAK = { bytesPerRun: 100, windowBytes: 4 * 2 ** 20, windowMs: 700 };
/** An array's storage grows by half at each step. */
const ARRAY_STRETCH = 1.6;
const MIN_WINDOW_RUNS = 300;
/** Once one leak is certain, other growth gets a further window only if that is quick. */
const FOLLOW_UP_UNTIL_MS = 12_000;
const FOLLOW_UP_BYTES_PER_RUN = 6;

class Investigation {
  #pacer;
  #settings;
  #windows;
  #waitMs;
  /** @type {import('./judge.js').Finding[]} */
  #findings = [];
  /** @type {Cause[][]} By window. */
  history = [];
  /** @type {import('./window.js').Window | undefined} */
  window;
  /** @type {number[]} By window: growth per run that no holder accounts for. */
  #strayRates = [];

  /**
   * @param {import('./pacer.js').Pacer} pacer
   * @param {Settings} settings
   * @param {import('./window.js').Windows} windows
   */
  constructor(pacer, settings, windows) {
    this.#pacer = pacer;
    this.#settings = settings;
    this.#windows = windows;
    this.#waitMs = settings.expiryMs * EXPIRY_MARGIN;
  }

  /** @param {Cause['status']} status */
  #counted(status) {
    return (this.history.at(-1) ?? []).filter((cause) => cause.status === status && !cause.excuse);
  }

  /** @param {number} slope Of memory, lately. */
  #wantedRuns(slope) {
    const { runs, runMs } = this.#pacer;
    const open = this.#counted('open');
    const awaitsArrays =
      open.length > 0 &&
      open.every(
        ({ pattern, evidence }) => pattern === 'regrown' && evidence.holder.container === 'Array',
      );
    let wanted = runs * ((awaitsArrays ? ARRAY_STRETCH : STRETCH) - 1);
    if (
      slope > FAST_LEAK.bytesPerRun &&
      open.length === 0 &&
      (!this.window || this.#counted('leak').length > 0)
    ) {
      const affordable = Math.min(
        FAST_LEAK.windowBytes / slope,
        Math.max(runs / 2, (FAST_LEAK.windowMs * runs) / runMs),
      );
      wanted = Math.min(wanted, Math.max(MIN_WINDOW_RUNS, affordable));
    } else if (slope > FAST_LEAK.bytesPerRun) {
      wanted = Math.min(wanted, Math.max(MIN_WINDOW_RUNS, (4 * FAST_LEAK.windowBytes) / slope));
    }
    return wanted;
  }

  /** @returns {import('./window.js').Plan} */
  #plan() {
    const { runs, curve, elapsedMs } = this.#pacer;
    const { maxRuns, maxMs } = this.#settings;
    const slope = slopeOf(this.window ? since(curve, this.window.firstRun) : lastStretch(curve));
    const lacksStack = this.#counted('leak').some((leak) => leak.evidence.stack.length === 0);
    const stores = this.#findings.filter(
      ({ pattern, evidence }) => pattern === 'regrown' && evidence.largestStoreBytes > 0,
    );
    return {
      // The first window leaves runs and time for a second.
      runs: Math.min(
        this.#wantedRuns(slope),
        (maxRuns - runs) * (this.history.length === 0 ? 0.5 : 1),
      ),
      ms: Math.max(0, maxMs - elapsedMs - this.#waitMs) * (this.history.length === 0 ? 0.5 : 0.8),
      stackEffort: lacksStack ? 4 : !this.window && Math.abs(slope) < FAINT_BYTES_PER_RUN ? 0.2 : 1,
      storeBytes:
        stores.length > 0
          ? Math.min(...stores.map(({ evidence }) => evidence.largestStoreBytes))
          : 0,
    };
  }

  /**
   * A sweep that runs once per expiry time leaves entries for twice that time. So growth counts
   * only if it is still there by then.
   */
  async #didExpireLate() {
    const leakedBytes = this.#counted('leak').reduce(
      (total, leak) => total + leak.evidence.bytesDelta,
      0,
    );
    // Nothing expires in a program whose memory has never fallen, not even during the waits.
    const hasTurnover = this.#counted('leak').some(({ pattern }) => pattern === 'uneven');
    if (
      leakedBytes === 0 ||
      (!hasTurnover && greatestFall(this.#pacer.curve, 0) < leakedBytes / 10)
    )
      return false;
    await this.#pacer.idle(this.#windows.lastRoundMs + 2 * this.#waitMs - now());
    return (
      Number(this.#pacer.curve.at(-1)?.bytes) - (await this.#pacer.measure()) > leakedBytes / 4
    );
  }

  /** @param {import('./window.js').Window} window */
  #noteStrayGrowth({ firstRun, runs, evidence }) {
    const held = evidence.reduce((total, row) => total + (row.isInternal ? 0 : row.bytesDelta), 0);
    // By the slower of two rounds, since a snapshot itself can leave one step of V8's tables behind.
    const points = since(this.#pacer.curve, firstRun + 1);
    const slopes = [points.slice(0, 2), points.slice(1, 3)].map((pair) =>
      pair.length === 2 ? slopeOf(pair) : 0,
    );
    // And by the whole window, which starts and ends with expired entries gone.
    slopes.push(slopeOf(since(this.#pacer.curve, firstRun)));
    this.#strayRates.push(Math.min(...slopes) - held / runs);
  }

  /** Memory that keeps growing without any holder. It rules out a clean verdict. */
  get strayBytesPerRun() {
    const [earlier, latest] = [this.#strayRates.at(-2) ?? 0, this.#strayRates.at(-1) ?? 0];
    const isNotable =
      latest > STRAY.bytesPerRun && latest * Number(this.window?.runs) > STRAY.bytes;
    return isNotable && latest > earlier / 2 ? latest : 0;
  }

  #wantsAnotherWindow() {
    const [leaks, open] = [this.#counted('leak'), this.#counted('open')];
    // A window that was kept short for a fast leak, and found none, could have missed a slow one.
    if (leaks.length === 0)
      return (
        open.length > 0 ||
        (this.strayBytesPerRun > 0 && this.history.length < 3) ||
        (this.history.length === 1 && Boolean(this.window?.isShort))
      );
    const { elapsedMs, runMs } = this.#pacer;
    const isQuick =
      elapsedMs + runMs * STRETCH + this.#waitMs + 2 * this.#windows.captureMs < FOLLOW_UP_UNTIL_MS;
    const lacksStack = this.history.length < 3 && leaks[0].evidence.stack.length === 0;
    const mayBeLarger = open.some((cause) => cause.bytesPerRun > leaks[0].bytesPerRun);
    return (
      lacksStack ||
      mayBeLarger ||
      (isQuick && open.some((cause) => cause.bytesPerRun >= FOLLOW_UP_BYTES_PER_RUN))
    );
  }

  /** @returns {import('./verdict.js').Limit | undefined} */
  get limitReached() {
    const { runs, elapsedMs, growthBytes, ceilingBytes } = this.#pacer;
    if (growthBytes > ceilingBytes * 0.85 && this.history.length > 0) return 'memory';
    if (this.#settings.maxRuns - runs < Math.max(8, runs / 10)) return 'maxRuns';
    if (elapsedMs + this.#waitMs > this.#settings.maxMs) return 'maxMs';
    return this.history.length >= MAX_WINDOWS ? 'windows' : undefined;
  }

  /** Maps and syntax trees are on the heap under test, so they are read only if need be, and dropped. */
  async #findCauses() {
    const { ignore, sourceMaps } = this.#settings;
    const sources =
      ignore.length > 0 ? await runningSources(this.#windows.latest, sourceMaps) : undefined;
    return findCauses(this.#findings, ignore, sources);
  }

  async run() {
    if (this.limitReached) return;
    await this.#windows.begin(this.#waitMs);
    do {
      this.window = await this.#windows.next(this.#plan(), this.#waitMs);
      this.#findings = judge(this.window, this.#findings, this.#pacer.curve);
      const causes = await this.#findCauses();
      this.history.push(causes);
      this.#noteStrayGrowth(this.window);
      if (await this.#didExpireLate()) {
        for (const cause of causes) cause.status = 'open';
        this.#findings = [];
        this.#waitMs *= 2;
        if (!this.limitReached) await this.#windows.begin(this.#waitMs);
      }
    } while (this.#wantsAnotherWindow() && !this.limitReached);
  }
}

module.exports = { Investigation };
