'use strict';
// Every threshold of the verdict and of a hunt's course, each with its reason. A span is an amount
// of work and a rate is bytes for each unit of it, as in observations.d.ts.

const KB = 1024;
const MB = 1024 * KB;

/** Steady growth, for the hunt and the watcher alike. */
const STEADY = {
  /** A count may fall this far short of what was expected, plus this many standard deviations. */
  countShare: 0.8,
  deviations: 2,
  /** Chance would excuse a count of nothing where few were expected, so there is a least share too. */
  leastCountShare: 0.3,
  /** Each step of a series of sizes must have this share of the mean rate. Warm-up's last steps do not. */
  stepShare: 0.5,
};

const CURVE = {
  /** Arrays and tables grow in steps of up to twofold, so only a longer stretch is sure to see one. */
  stretch: 2.2,
  /** V8's feedback and our own readings grow by less than this in a program that keeps nothing. */
  floorRate: 2,
  floorBytes: 2 * KB,
  /** A slope under this is usually V8's own warm-up, and may yet turn flat. */
  faintRate: 12,
};

/**
 * A flat curve is proof once the work has any of these spans and took that long. The first leaves
 * a leak of one run in a thousand less than one chance in 5,000 to stay out of the last stretch.
 */
const FLAT = [
  { span: 16_000, ms: 0 },
  { span: 2000, ms: 1000 },
  { span: 400, ms: 2500 },
];

const HOLDER = {
  /** Fewer new objects than this are what a holder has in flight, and no series. */
  minSteadyItems: 6,
  /** This many new objects or fewer are storage or a value that was replaced. */
  maxReplacedItems: 2,
  /** A leak drops next to nothing of what it had. A cache drops as much as it takes. */
  maxSteadyTurnover: 0.1,
  /** With fewer new objects than this, chance decides in which intervals they fall. */
  sparseItems: 40,
  /** A full cache has dropped this share of what it took, and gained at most this share of objects. */
  turnover: { diedShare: 0.9, countShare: 0.02, minItems: 16 },
  /** A rate that falls by more than this from one window to the next is a cache filling up. */
  maxSlowdown: 2.5,
  /** Storage that grows in steps can show one step in a window and two in the next. */
  maxSteppedSlowdown: 3.5,
  /** Two windows of one leak differ by less than this, if they have this many objects. */
  maxDrift: 1.5,
  manyItems: 100,
  /** Memory's slope within a window, against that before it, below which a cache may be filling. */
  minKeptSlope: 0.8,
  /** A fall of memory by this share of a holder's growth may have been that holder being emptied. */
  fallShare: 0.25,
  /** The greatest fall among a hunt's few measurements is most of a varying value's range. */
  variation: { riseOverFall: 2, fromShare: 1 / 32 },
  /** No value that merely varies in size grows by this much in one window. */
  hugeBytes: 32 * MB,
  /** A Map's table at its emptiest, for each entry. */
  maxStoreBytesPerItem: 56,
  /** Storage whose size implies a rate this much above the one seen was large before the work began. */
  maxStoreRateRatio: 2.5,
  /** V8's own structures leak only if the program's objects pile up in them at this rate. */
  minInternalObjectRate: 0.02,
  /** A variable's name of up to this length is a minifier's, and many scopes have one like it. */
  minifiedNameLength: 2,
};

/** Growth that no holder accounts for. */
const UNHELD = {
  /** V8's feedback and hidden classes stay under this once a program is warm. */
  heapRate: 200,
  heapBytes: 512 * KB,
  /** V8 takes about 1% of the heap from malloc, for its notes on each page. */
  overheadShare: 0.03,
  /** Two readings of malloc's total differ by up to this by chance, which in little work hides a rate. */
  noiseBytes: 8 * KB,
  /** V8's own use of malloc creeps up by less than this in the screen, so less counts only after a trial. */
  untriedBytes: 64 * KB,
  /** The least growth of each part that is worth a rate. The last two come from RSS, which is noisy. */
  minBytes: {
    heap: 64 * KB,
    buffers: 64 * KB,
    native: 32 * KB,
    fragmentation: 16 * MB,
    unexplained: 16 * MB,
    code: 256 * KB,
    // This one is a count. Fewer are modules that load late.
    scripts: 12,
  },
  /**
   * Steady growth in a trial is a leak from `sureBytes`, or from `likelyBytes` if it kept the rate
   * that it had before. The compiler's own memory, and the code that it makes late, stay below
   * these. Memory outside V8 and malloc is known only from RSS, which never proves a leak.
   */
  trials: {
    native: { sureBytes: 256 * KB, likelyBytes: 32 * KB },
    code: { sureBytes: 4 * MB, likelyBytes: 1 * MB },
    cached: { sureBytes: 256 * KB, likelyBytes: 256 * KB },
    unexplained: { sureBytes: Infinity, likelyBytes: Infinity },
  },
};

const VERDICT = {
  /** In a shorter window, a leak of one run in fifty could have been missed altogether. */
  minCleanSpan: 100,
  /** Work so slow that this span took this long gets a verdict too. The report says what it covers. */
  slow: { span: 20, ms: 3000 },
  /** After this much work, a further window would more than double a wait that is already long. */
  dearMs: 3000,
  /** With less work in all, warm-up is not over. Growth that threatens the process is a leak regardless. */
  minLeakSpan: 100,
  /** Growth by this share of the allowance threatens the process. */
  threatShare: 0.5,
  /** What a Map can gain without a step of its storage showing in a short window. */
  unseenStoreRate: 28,
  /** Less growth than this that levelled off is warm-up, and not worth a row. */
  notableBytes: 32 * KB,
};

const HEAP = {
  /** From this size on, V8's snapshots take too long and too much memory, and a hunt takes censuses. */
  censusBytes: 8 * MB,
  /** From this size on, a measurement is one collection and not several, and there are fewer. */
  largeBytes: 128 * MB,
};

const SCREEN = {
  /** Unless the user asks for more work, it gets this far: a cache of a thousand entries is full by then. */
  leastSpan: 1200,
  /** Readings start here, and each comes this much later, which puts four into a stretch. */
  firstSpan: 200,
  ratio: 1.31,
  /** Where each reading takes seconds: the fewest that put three into a stretch. */
  large: { firstSpan: 1200, ratio: 1.5 },
  /** While work is cheap the screen goes on, which lets larger caches fill. */
  cheap: { span: 16_000, ms: 400, faintMs: 1000, bytes: 6 * MB },
  /** What is left of the work, the time and the allowance goes to the windows. */
  shareOfBudget: 0.4,
  /** The work that the user asked for comes first. */
  shareForMinRuns: 0.8,
  shareOfAllowance: 0.6,
};

const NATIVE = {
  sampling: {
    /** In the first round, memory that is only replaced gets its samples. The others show whether a stack keeps gaining. */
    rounds: 4,
    roundMs: 400,
    /** This share of the runs that are left after the screen is kept back from the windows. */
    shareOfWork: 0.1,
    roundBytes: 1 * MB,
    /** With this many samples, chance moves a round's gain by 6%. */
    samplesInRound: 300,
    /** The usual one is for when no rate is known. */
    interval: { least: 256, usual: 4 * KB, most: 32 * KB },
  },
  /**
   * A step is taken for a native vector that has doubled if it has more `bytes` than V8's compiler
   * ever holds, is this share of the recent growth, and follows earlier growth of this share of itself.
   */
  step: { bytes: 2 * MB, shareOfStretch: 0.6, earlierShare: 1 / 4 },
  /** Fewer samples of one function may be work in flight. */
  minSamples: 3,
  /** A stack that gained in one step is blamed only if it gained this many times what the steady ones did. */
  storeFactor: 3,
  /** Samples that account for less of a measured rate than this do not explain it. */
  explainedShare: 1 / 3,
  /** A function with a smaller share of the growth gets no finding of its own. */
  shareOfFinding: 0.15,
  /** Beside a leak on the heap, less native growth than this share of it is V8's own tables. */
  shareOfLeak: 0.2,
  /** From here on, memory that waits for a collection is worth telling of. */
  uncollectedBytes: 16 * MB,
  /** What a collection frees stays with malloc. Only free memory beyond this many times that is fragmentation. */
  freedFactor: 2,
};

const RESOURCES = {
  /** Libraries open a few files and start a few threads late. */
  minCount: 8,
  /** To tell a leak from a pool that has filled, the later work must be enough to leak this many more. */
  minLaterCount: 4,
  /** A count that then rises at less than this share of its earlier rate was a pool. */
  keptShare: 0.6,
  /** A hunt may use this share of the process's descriptors and mappings, and this many threads or children. */
  shareOfLimit: 0.5,
  mostTasks: 1000,
  /** V8 maps a few hundred pages for itself as it warms up. */
  leastShareOfAllowance: 0.02,
  /** Under real traffic, connections come and go by the dozen. */
  minLiveCount: 20,
};

const TRIAL = {
  /** Three steps show whether growth is steady. */
  rounds: 3,
  /** The shares are of what is left, so that windows can still follow. */
  shareOfTime: 0.3,
  shareOfWork: 0.7,
  bytes: 64 * MB,
  /** Slower native growth is tried after the windows, which mostly show that it was warm-up. */
  urgentRate: 1 * KB,
  /** Even the smallest scripts fill a megabyte of the compilation cache with this many. */
  scripts: 900,
};

const WINDOWS = {
  /** Each window more than doubles the work, so further ones would take too long to be of use. */
  most: 5,
  /** What the windows leave of maxRuns: enough for three rounds of tracing, if that is little. */
  trace: { runs: 36, shareOfRuns: 0.05 },
  /** Timers are late on a busy machine. */
  expiryMargin: 1.1,
  /** A wait of less than this share of the work so far costs less than the further window it may save. */
  cheapWaitShare: 0.2,
  /** A snapshot's cost grows with the heap, so a window on a fast leak is kept short. */
  fastLeak: { rate: 100, bytes: 4 * MB, ms: 700 },
  /** An array's storage grows by half at each step. */
  arrayStretch: 1.6,
  /** Enough for a leak of one run in fifty to show in each round. */
  minSpan: 300,
  /** Where it is affordable, a window that may end in `clean` has eight runs of a leak of one in a thousand. */
  rare: { span: 8000, ms: 2500, bytes: 64 * MB },
  /** Once one leak is certain, other growth gets a further window only if that is quick. */
  followUp: { untilMs: 12_000, rate: 6 },
  /** A window needs some of the allowance for itself. */
  shareOfAllowance: 0.85,
};

const BOUNDS = {
  /** A longer lifetime is a leak in all but name: traffic decides whether the heap can hold it. */
  maxLifetimeMs: 61_000,
  /** Entries that outlive a wait and are no leak: one that is in use, and one that is always there. */
  maxStragglers: 2,
  /** A cache of two generations frees nothing at its first limit, so only a third reading can tell. */
  laps: 3,
  /** From lap to lap, memory's peak may rise by this share of a lap's growth: storage grows in steps. */
  maxPeakRise: 0.2,
  /** An array with fewer of its slots filled was made at that length. One that doubles is fuller. */
  maxFilledShare: 0.24,
  /** To read a bound, a script has to be parsed. That is done only for the largest holders. */
  mostHolders: 10,
  /** Enough work to tell a count's pace to within a few percent. */
  reading: { span: 1000, ms: 150 },
  /**
   * A count this near to its limit has reached it, perhaps only as the window ended. Smaller limits
   * were reached long before, and most comparisons with small numbers are no limits at all.
   */
  reached: { nearShare: 0.002, minLimit: 100 },
  /** A limit is put to the test if that takes no more than this. Snapshots are slow on more bytes. */
  reach: { shareOfTime: 0.5, shareOfWork: 0.85, bytes: 128 * MB, margin: 1.1 },
  /** A wait allows for late timers. The work before it is short, since most of the time goes to waiting. */
  wait: { margin: 1.03, extraMs: 200, workMs: 1500 },
  /**
   * Real caches have up to 100,000 entries. The steps are shares of the span: the last is short, so
   * that it lies beyond such a bound.
   */
  runOn: { span: 135_000, ms: 1000, bytes: 64 * MB, steps: [0.3, 0.5, 0.2] },
  /** Memory that has since grown at less than this share of a window's leaks has overtaken that window. */
  overtakenShare: 0.25,
};

/** Looks at a program that nobody drives. Unlike the spans above, these times are real ones. */
const LOOKS = {
  /**
   * The least growth that is followed, which the comments below call a floor. It is four times the
   * smallest holder that a census shows. Stored snapshots can be of different processes, so they need more.
   */
  floor: { bytes: 64 * KB, shareOfHeap: 1 / 4096, storedBytes: 256 * KB },
  /** How many rises in a row make a leak. Work in flight makes three by chance now and then, and five hardly ever. */
  steps: { withSamples: 3, alone: 5 },
  /** A step that is shorter than this share of the mean says nothing about the rate. */
  minStepShare: 0.25,
  /** By the number of steps between stored snapshots: the share of itself by which a holder has to grow. A full cache varies by less. */
  storedShareBySteps: [Infinity, Infinity, 0.05, 0.01],
  /** Fewer samples than this show nothing. */
  minSamples: 6,
  /** Optimized code allocates several objects as one, which overstates samples by up to a third. */
  sampledShare: 0.75,
  /** A holder that drops entries leaks only if this share of what it took is net growth. */
  minNetShare: 0.2,
  /** A single rise by less than this many floors is something that was set up late. */
  oneOffFloors: 16,
  /** Stale words on the stack can keep garbage alive, so what only the stack holds has to grow by this many floors. */
  stackFloors: 16,
  /** Of just two steps, the second has to be this much smaller to show that a holder has levelled off. */
  fadeInOneStep: 10,
  /** A holder that has vanished, and a new one of its class, are the same within this ratio of sizes. */
  maxRenamedRatio: 1.5,
  /** A container is charged with its entries' variables if it gained entries at this many looks, and they grew by at most this ratio. */
  members: { leastRises: 2, maxRatio: 1.1 },
  /** V8's code and feedback grow by less than this in a server that is warm. */
  unheldHeapBytes: 4 * MB,
  /** These are read with garbage in them, and the last two come from RSS, which is noisy. */
  outsideBytes: { native: 4 * MB, fragmentation: 32 * MB, unexplained: 32 * MB },
  /** A climb outside the heap has not ended if this share of it came in its second half. An even one has half there. */
  lateShare: 0.25,
  /** Less than this is a leak only if samples show it too. */
  sureNativeBytes: 16 * MB,
  /** Native memory is sampled once it has grown by this share of what a verdict needs. */
  suspicionShare: 1 / 8,
  /** Native memory that a collection frees is reported from here on. Less may be V8's own working memory. */
  uncollectedBytes: 32 * MB,
  /** A leak whose code never takes anything out is sure after this long. */
  plainLeakSeconds: 25,
  /** Timers are late on a busy machine. */
  lifetimeMargin: 1.1,
  /** About a thousand small requests allocate this much. `clean` takes at least that. */
  minAllocatedBytes: 8 * MB,
  /** With less traffic than it takes for a verdict in this time, the advice is to wait for more. */
  longestAdvisedMs: 6 * 3_600_000,
  /** Looks start close together for a quick verdict, and a fork is at work for at most a third of the time. */
  spacing: { planned: 12, firstMs: 7000, shareOfElapsed: 1 / 8, overLookTime: 3 },
};

/** The watcher. Its times are counted in readings, which are 10 seconds apart by default. */
const WATCH = {
  readings: {
    /** Growth has to last this long, and be seen in censuses for this long. */
    watched: 56,
    inCensuses: 38,
    /** Without a census: this much of it must have outlived a major collection. */
    proven: 24,
    /** With these, the fifth census comes as a leak has lasted long enough. */
    beforeFirst: 16,
    between: 10,
    /** Each census that finds nothing doubles the wait, up to this. */
    longestBetween: 160,
    peakLasts: 360,
  },
  /** Memory has to pass its earlier peak by this much. */
  suspiciousBytes: 4 * MB,
  /** On a large heap, a fork is at work for at most a sixth of the time. */
  idleOverCensusTime: 5,
  /** A holder is followed from `floorBytes` of growth on, and reported once that is worth `minSamples` samples. */
  floorBytes: 1 * MB,
  minSamples: 12,
  /** A cause is reported again at this many times its rate. */
  muchWorse: 3,
  /** The least growth of each part that is reported without a holder. The last two come from RSS, which is noisy. */
  partBytes: {
    heap: 64 * MB,
    buffers: 16 * MB,
    native: 16 * MB,
    fragmentation: 64 * MB,
    unexplained: 128 * MB,
  },
  /** Without a census: of what was born and lives, this much must be net growth. A cache drops as much as it takes. */
  minNetShare: 0.6,
  /**
   * Without a census, an array's storage shows as at most `maxSamples` samples, or as samples of
   * `largeBytes` or more. It leaks if it has twice grown by this factor, and has reached `minBytes`.
   */
  store: { maxSamples: 4, largeBytes: 2 * MB, growth: 1.4, minBytes: 8 * MB },
};

/** What a server has to answer for a hunt to say `clean`. */
const TRAFFIC = {
  /** With fewer errors and redirects than this, the route has still run often enough to show a leak. */
  missedShare: 0.5,
  /** A rate limit that sets in late makes a leak seem to level off, so the last answers are also judged by themselves. */
  recentAnswers: 200,
  /** With this many errors in a row, it is no use going on. */
  mostErrors: { atFirst: 50, inARow: 500 },
  /** Hang-ups are counted over a whole hunt, and a leak's rate over a part in which more of them can have been late. */
  lateMargin: 3,
  /** Processor time. A launcher that only waits takes far less, and passing on one message takes more. */
  busyProcess: { ms: 20, msPerRun: 0.005 },
};

/** A program that is followed from its start to its end. */
const RUN = {
  /** Loading modules and filling their tables adds less than this to one holder. */
  floor: { bytes: 2 * MB, shareOfHeap: 1 / 100 },
  /** Growth that began later than this before the end is the last phase of a job, or its last batch. */
  leastShareOfLife: 1 / 3,
  /** Memory outside the heap is judged only after this share of a thread's life. */
  startUpShare: 1 / 3,
  /** A job's last moments, in which growth that stops has not levelled off. */
  windDownShare: 1 / 8,
  /** Each census takes some 50 ms to read. */
  mostLooks: 16,
  /** Modules, threads, compiled code and the compiler's own memory all grow for the first minute. */
  warmUpFactor: 8,
  /** A child or a Worker that lives this briefly, as one for each test file does, is all start-up. */
  brief: { ms: 5000, shareOfCommand: 1 / 4 },
  /** A thread cannot be called clean if it allocated this much, for this long, with no census. */
  unseen: { bytes: 8 * MB, ms: 3000, shareOfLife: 4 / 5 },
  /** Where this many samples should have outlived the look before, chance leaves none once in 20 times. */
  leastOldSamples: 3,
  /** Unsteady growth by fewer floors than this does not make a verdict inconclusive. */
  doubtFloors: 4,
  /** A holder that has grown by this share of a full heap is a cause of death. */
  fatalShare: 1 / 5,
};

/** Many routes in one hunt. */
const ROUTES = {
  /** To hunt this few together, and then narrow a leak down, would take longer than a hunt for each. */
  huntedAlone: 3,
  /** For each route. */
  leastRequests: 300,
  /** A route is weighed until the whole leak would come to these bytes, which is well over the noise. */
  weighed: { requests: 30, bytes: 256 * KB },
};

module.exports = {
  RUN,
  TRAFFIC,
  ROUTES,
  LOOKS,
  WATCH,
  STEADY,
  CURVE,
  FLAT,
  HOLDER,
  UNHELD,
  HEAP,
  BOUNDS,
  VERDICT,
  SCREEN,
  NATIVE,
  RESOURCES,
  TRIAL,
  WINDOWS,
};
