'use strict';
// What every command does alike: --json, progress, Ctrl-C, errors and the exit status.
const os = require('node:os');
const { InvalidArgumentError } = require('commander');
const { isCoded, messageOf } = require('../errors.js');
const { parseBytes, parseDuration } = require('../text/amounts.js');
const { clip, printable, printableJson } = require('../text/printable.js');
const { palette, wantsColour } = require('../text/terminal.js');

const EXIT = { fine: 0, found: 1, failed: 2, inconclusive: 3 };
const STOP_SIGNALS = /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP']);

/**
 * @typedef {object} Context
 * @property {AbortSignal} signal Aborts on Ctrl-C.
 * @property {(handler: ((name: NodeJS.Signals) => void) | undefined) => void} divertSignals Sends
 *   Ctrl-C and the like to the handler instead of aborting `signal`. Undefined undoes that.
 * @property {boolean} isJson
 * @property {(text: string) => void} show Replaces the line of progress.
 * @property {{ signal: AbortSignal, onProgress: (progress: import('../types').ProgressReport) => void }} job
 * @property {import('../text/terminal.js').Palette} paint
 * @property {string[] | false | undefined} sourceMaps
 * @property {typeof import('../types').open} [open] In place of the usual one.
 * @property {boolean} [refusesData] No report may be read that can have the program's data.
 * @property {{ notes: string[] }[]} opened The files that the command has opened. Their notes on
 *   source maps are printed at the end.
 */
/** @typedef {{ data: unknown, text: () => string, status?: number }} Outcome */

/**
 * `heapline mcp` runs commands as its children.
 * @param {import('./mcp/child.js').News} news
 */
function tellParent(news) {
  if (process.connected) process.send?.({ heapline: news }, () => {});
}

/** @param {unknown} error */
function describeFailure(error) {
  const isExpected = isCoded(error) || (error instanceof Error && 'syscall' in error);
  const text = isExpected || !(error instanceof Error) ? messageOf(error) : String(error.stack);
  const [first, ...rest] = text.split('\n').map(printable);
  return [`heapline: ${first}${isCoded(error) ? ` [${error.code}]` : ''}`, ...rest].join('\n');
}

/** @param {unknown} error */
function reportFailure(error) {
  const failure = describeFailure(error);
  console.error(failure);
  tellParent({ failure });
  process.exitCode = EXIT.failed;
}

/** @param {string} text */
function show(text) {
  if (text) tellParent({ progress: text });
  if (process.stderr.isTTY)
    process.stderr.write(`\r\x1b[K${clip(text, (process.stderr.columns || 80) - 1)}`);
}

/** @type {(signal: AbortSignal, show: Context['show']) => Context} */
const contextOf = (signal, show) => ({
  signal,
  divertSignals() {},
  isJson: false,
  show,
  job: {
    signal,
    onProgress: ({ phase, fraction }) =>
      show(fraction > 0 ? `${phase} ${Math.round(fraction * 100)}%` : phase),
  },
  sourceMaps: undefined,
  opened: [],
  paint: palette(wantsColour(process.stdout)),
});

/**
 * Gives a command its action and --json, and handles its signals, output, errors and exit status.
 * @param {import('commander').Command} command
 * @param {(args: any[], options: any, context: Context) => Promise<Outcome>} perform
 */
function act(command, perform) {
  command.option('--json', 'print the result as JSON').action(async () => {
    const controller = new AbortController();
    const { signal } = controller;
    /** @param {NodeJS.Signals} name */
    const stop = (name) =>
      signal.aborted ? process.exit(128 + os.constants.signals[name]) : controller.abort(name);
    /** @type {Parameters<Context['divertSignals']>[0]} */
    let diverted;
    for (const name of STOP_SIGNALS) process.on(name, () => (diverted ?? stop)(name));
    const { json, sourceMaps, ...options } = command.opts();
    const context = {
      ...contextOf(signal, show),
      divertSignals: (/** @type {typeof diverted} */ handler) => (diverted = handler),
      isJson: Boolean(json),
      sourceMaps,
    };
    try {
      const outcome = await perform(command.processedArgs, options, context).finally(() =>
        show(''),
      );
      console.log(
        json ? printableJson(outcome.data, process.stdout.isTTY ? 2 : 0) : outcome.text(),
      );
      for (const note of new Set(context.opened.flatMap((file) => file.notes)))
        console.error(`Note: ${printable(note)}`);
      process.exitCode = outcome.status ?? EXIT.fine;
    } catch (error) {
      reportFailure(error);
      if (signal.aborted)
        process.exitCode =
          128 + os.constants.signals[/** @type {NodeJS.Signals} */ (signal.reason)];
    }
  });
}

/**
 * @param {RegExp} pattern
 * @param {string} expected
 * @returns {(text: string) => number}
 */
const numberParser = (pattern, expected) => (text) => {
  if (!pattern.test(text)) throw new InvalidArgumentError(`Expected ${expected}.`);
  return Number(text.replace(/[@%]/, ''));
};

const parse = {
  count: numberParser(/^\d+$/, 'a whole number'),
  number: numberParser(/^\d*\.?\d+$/, 'a number'),
  percent: numberParser(/^\d*\.?\d+%?$/, 'a percentage'),
  id: numberParser(/^@?\d+$/, 'an object id, such as @12345'),
  /** @param {string} text */
  duration(text) {
    const ms = parseDuration(text);
    if (ms === undefined)
      throw new InvalidArgumentError('Expected a time, such as 500ms, 30s or 2m.');
    return ms;
  },
  /** @param {string} text A bare number is more likely megabytes by mistake than so few bytes. */
  bytes(text) {
    const amount = parseBytes(text);
    if (amount === undefined || amount < 2 ** 20)
      throw new InvalidArgumentError('Expected a size of at least 1MB, such as 500MB or 2GB.');
    return amount;
  },
  /** @type {(text: string, earlier: string[] | undefined) => string[]} */
  list: (text, earlier = []) => [...earlier, text],
};

/** @param {import('commander').Command} command */
const withSourceMaps = (command) =>
  command
    .option(
      '--source-maps <folder>',
      'where maps are kept, if not beside their scripts; may be repeated',
      (folder, earlier) => parse.list(folder, /** @type {any} */ (earlier) || []),
    )
    .option('--no-source-maps', 'show the code as it ran');

module.exports = {
  EXIT,
  STOP_SIGNALS,
  act,
  contextOf,
  describeFailure,
  parse,
  reportFailure,
  tellParent,
  withSourceMaps,
};
