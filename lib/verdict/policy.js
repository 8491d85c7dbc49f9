'use strict';
// The thresholds of the judge, of the schedules and of the sources of looks, each with its reason.

const KB = 1024;
const MB = 1024 * KB;

/** For every command alike. docs/verdict.md has the method. */
const JUDGE = {
  /**
   * A leak gains in every part of the work. Work in flight does that in three parts now and then, and
   * in five hardly ever. So three are enough only if something else confirms them.
   */
  parts: { alone: 5, confirmed: 3 },
  /** Each part has to keep this share of what the median part kept. */
  partShare: 1 / 3,
  /** Growth whose rate has fallen by this factor is a table that is filling. */
  maxSlowdown: 1.5,
  /** Growth that has kept less than this share of its rate may turn out to be one. */
  steadyShare: 0.9,
  /** Fewer samples or entries than this show nothing. */
  minSamples: 6,
  /** A count may be off by chance by this many standard deviations, and a level by this many times its noise. */
  deviations: 2,
  /** A full cache varies by this share of its size, as larger entries replace smaller ones. */
  variationShare: 0.025,
  /** A holder that has lost less than this share of what it took keeps its entries. */
  lostShare: 0.15,
  /** An unsteady rise by less than this many times the least growth is something that was set up late. */
  slightFactor: 16,
  /** A longer series is thinned to this many points. */
  maxPoints: 24,
  /** Less growth than this, which has levelled off, is warm-up and not worth a row. */
  notableBytes: 32 * KB,
  /** V8 takes up to this share of a growing heap from malloc, for its notes on each page. */
  overheadShare: 0.03,
  /** Growth outside the heap counts from this share of the heap's growth on. */
  outsideShare: 0.2,
};

const BOUNDS = {
  /** Entries that live up to this long are no leak, if the heap can hold them. */
  shortLifetimeMs: 61_000,
  /**
   * A bound that allows more than this is named in the headline. A longer lifetime may allow this much
   * in a hunt, and ten times as much where the real pace is known.
   */
  largeBytes: 50 * MB,
  /** A hunt has no real pace, so it works out what a lifetime comes to at this many runs a second. */
  runsPerSecond: 100,
  /** Timers are late on a busy machine, and a count's pace is only estimated. */
  margin: 1.1,
  /** An array with fewer of its slots filled was made at that length. One that doubles is fuller. */
  maxFilledShare: 0.24,
  /** A count this near to a limit has reached it. Most comparisons with small numbers are no limits. */
  reached: { nearShare: 0.002, minLimit: 100 },
  /** To read a bound, a script has to be parsed. That is done only for the largest holders. */
  mostHolders: 12,
};

/** A program that heapline drives. A span is a number of runs. */
const DRIVEN = {
  /** V8's feedback and our own readings grow by less than this in a program that keeps nothing. */
  min: { bytes: 2 * KB, rate: 2 },
  /** V8's own structures take less than this for each run once a program is warm. */
  minUnheldRate: 200,
  /** A slope under this is usually V8's own warm-up, and may yet turn flat. */
  faintRate: 12,
  /**
   * Arrays and tables grow in steps of up to twofold, and a cache of two generations frees nothing
   * until its second limit. So the work has to grow by this factor to be sure of seeing either.
   */
  stretch: 2.2,
  /** Each measurement comes after this much more work, which puts four into a stretch. */
  ratio: 1.31,
  spans: {
    /** With fewer runs, warm-up is not over, and a leak of one run in fifty could be missed. */
    verdict: 100,
    /** Enough for a leak of one run in fifty to show in each part of a window. */
    window: 300,
    /** A cache of a thousand entries is full by then. */
    screen: 1200,
    /** Enough for a leak of one run in a thousand. */
    rare: 16_000,
    /** Real caches have up to 100,000 entries. */
    cache: 135_000,
  },
  /** A step that is only a precaution takes no longer than this. */
  cheapMs: 1000,
  /** Work that has taken this long is enough for a verdict, however few runs it was. */
  dearMs: 3000,
  /** A hunt runs on or waits for this long to get past a bound that it suspects and could not read. */
  doubtMs: 12_000,
  /** The screen takes this share of the runs and the time, and so may running on to a bound. */
  shareOfBudget: 0.4,
  /** A snapshot's cost grows with the heap, so a window adds about this much to it. */
  windowBytes: 4 * MB,
  /** A hunt grows a holder by up to this much to get past a bound. */
  reachBytes: 128 * MB,
  /** Each window more than doubles the work, so further ones would take too long to be of use. */
  mostWindows: 6,
  /** What the windows leave of maxRuns: enough for three rounds of tracing. */
  traceRuns: 36,
  /** From this size on, V8's snapshots take too long and too much memory, and a hunt takes censuses. */
  censusHeapBytes: 8 * MB,
  /** From this size on, a measurement is one collection and not several, and there are fewer. */
  largeHeapBytes: 64 * MB,
  /** A hunt may start this many threads or children. */
  mostTasks: 1000,
};

/** The least growth that counts outside the holders, if it is read after a collection. */
const PARTS = {
  /** V8's own use of malloc creeps up by less. */
  nativeBytes: 64 * KB,
  /** The same for V8's structures on the heap, and for its cache of scripts. */
  unheldBytes: 512 * KB,
  /** The compiler makes this much code late, and can hold this much from malloc for a while. */
  unsteadyBytes: 2 * MB,
  /** RSS is noisy. It gives fragmentation, and what is neither V8's nor malloc's. */
  residentBytes: 16 * MB,
  /** Libraries open a few files, start a few threads and load a few scripts late. */
  count: 8,
  /** Native memory that only waited for a collection is told of from here on. */
  uncollectedBytes: 16 * MB,
  /** With this many native samples in a round, chance moves its gain by 6%. */
  samplesInRound: 300,
};

/** A program that nobody drives. */
const LIVE = {
  /** The least growth of a holder: four times the smallest that a census shows. */
  min: { bytes: 64 * KB, shareOfHeap: 1 / 4096 },
  /** Stored snapshots can be of different processes, so they need more. */
  minStoredBytes: 256 * KB,
  /** These are read with garbage in them. Connections come and go by the dozen. */
  minOutside: { bytes: 4 * MB, count: 20 },
  /** A leak whose code never takes anything out is sure after this long. */
  plainLeakSeconds: 10,
  /** About a thousand small requests allocate this much. `clean` takes at least that. */
  minAllocatedBytes: 8 * MB,
  /** Looks start close together, and a fork is at work for at most a third of the time. */
  spacing: { planned: 12, quickMs: 1500, firstMs: 7000, shareOfElapsed: 1 / 8, overLookTime: 3 },
};

/** A program that is followed from its start to its end. src/capture/looks/journal.cpp has when. */
const FOLLOWED = {
  /** Loading modules and filling their tables adds less than this to one holder. */
  min: { bytes: 2 * MB, shareOfHeap: 1 / 100 },
  /** The first such share of a job's life is start-up, and shorter growth is one of its phases. */
  phaseShare: 1 / 3,
  /** In this last share of its life, a job writes its results and frees its data. */
  windDownShare: 1 / 8,
  /** Modules, threads, compiled code and the compiler's own memory all grow for the first minute. */
  warmUpFactor: 8,
  /** A child or a Worker that lives this briefly, as one for each test file does, is all start-up. */
  brief: { ms: 5000, shareOfCommand: 1 / 4 },
  /** A thread cannot be called clean if it worked this long with no census. */
  unseen: { ms: 3000, shareOfLife: 4 / 5 },
  /** A holder that has grown by this share of a full heap is a cause of death. */
  fatalShare: 1 / 5,
};

/** The most that a program holds at one time. */
const PEAK = {
  /** V8's compiler and collector take less than both of these from malloc. In a test the first is an eighth. */
  minNativeBytes: 32 * MB,
  nativeShare: 1 / 4,
  /** A look that finds this much less than the one before has still come before the fall. */
  sameShare: 0.03,
  /** A smaller holder does not explain a peak. */
  holderShare: 0.05,
  mostHolders: 4,
};

/** The watcher. Its times are counted in readings, which are 10 seconds apart by default. */
const WATCHED = {
  readings: {
    /** Growth has to last this long. */
    watched: 56,
    /** With these two, the fifth census comes as a leak has lasted long enough. */
    beforeFirst: 16,
    between: 10,
    /** Each census that finds nothing doubles the wait, up to this. */
    longestBetween: 160,
    /** One great peak, as at start-up, hides later growth for this long. */
    peakLasts: 360,
  },
  /** A holder is followed from this much growth on. */
  minBytes: 1 * MB,
  /** A cause is reported again at this many times its rate. */
  muchWorse: 3,
};

module.exports = { JUDGE, BOUNDS, DRIVEN, PARTS, LIVE, FOLLOWED, PEAK, WATCHED };
