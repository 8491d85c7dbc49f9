'use strict';
const fs = require('node:fs');
const http = require('node:http');
const { InvalidArgumentError, Option } = require('commander');
const { codedError } = require('../errors.js');
const { labelsFor } = require('../privacy/urls.js');
const { isHttpUrl, readRoutes } = require('../server/url-file.js');
const { mapFolders } = require('../source/sources.js');
const { routesText } = require('../text/routes-text.js');
const { counted } = require('../text/units.js');
const { act, parse, withSourceMaps } = require('./command.js');
const {
  checkOutputs,
  verdictOutcome,
  withIgnore,
  withNative,
  withSnapshot,
} = require('./verdict-output.js');

/** Clients that hang up mostly wait. A scenario's steps may depend on each other. */
const CONCURRENCY = { requests: 4, aborts: 16, scenario: 1 };
const ONLY_FOR_ROUTES = ['urls', 'abort', 'method', 'body'];

/** @type {(text: string, earlier: string[] | undefined) => string[]} */
function parseUrl(text, earlier) {
  if (!isHttpUrl(text))
    throw new InvalidArgumentError('Expected a URL such as http://localhost:3000/page.');
  return parse.list(text, earlier);
}

/** @type {(text: string, earlier: Record<string, string> | undefined) => Record<string, string>} */
function parseHeader(text, earlier) {
  const [, name = '', value = ''] = /^([^:]+):\s*(.*)$/.exec(text) ?? [];
  try {
    http.validateHeaderName(name);
    http.validateHeaderValue(name, value);
  } catch {
    throw new InvalidArgumentError('Expected "Name: value".');
  }
  return { ...earlier, [name.toLowerCase()]: value };
}

/** @param {string} text */
function parseMethod(text) {
  if (!/^[a-z-]+$/i.test(text))
    throw new InvalidArgumentError('Expected a method such as GET or POST.');
  return text.toUpperCase();
}

/** @param {string} text */
function parseStatuses(text) {
  const statuses = text.toLowerCase().split(/\s*,\s*/);
  if (!statuses.every((status) => /^(\d+|\dxx|any)$/.test(status)))
    throw new InvalidArgumentError(
      'Expected statuses such as 500, 200,404 or 5xx, or the word any.',
    );
  return statuses;
}

/** @param {any} flags */
function bodyAndHeadersOf({ body: text, header: headers = {} }) {
  const body = text?.startsWith('@') ? fs.readFileSync(text.slice(1)) : text && Buffer.from(text);
  if (body && /^\s*[{[]/.test(body.toString('latin1', 0, 64)))
    headers['content-type'] ??= 'application/json';
  return { body, headers };
}

/**
 * @param {any} flags
 * @returns {import('../server/workloads/workload').Route[][]} The routes of each list are hunted
 *   together.
 */
function routesOf({ url: urls = [], urls: file, scenario, load, body, method: given }) {
  const method = given ?? (body === undefined ? 'GET' : 'POST');
  if (urls.length === 0 && !file)
    throw codedError(
      'INVALID_OPTION',
      'heapline hunt needs --url, as in --url http://localhost:3000/page.',
    );
  if (urls.length > 1 && (file || scenario || load))
    throw codedError(
      'INVALID_OPTION',
      'With --urls, --scenario or --load, --url names the server. Give it once.',
    );
  return file
    ? [readRoutes(file, { base: urls[0], method })]
    : urls.map((/** @type {string} */ url) => [{ method, url }]);
}

/** @type {Parameters<typeof act>[1]} */
async function perform([command], flags, { signal, show, paint, sourceMaps }) {
  const groups = routesOf(flags);
  const scenario = flags.scenario && fs.realpathSync(flags.scenario);
  const concurrency =
    flags.concurrency ?? CONCURRENCY[scenario ? 'scenario' : flags.abort ? 'aborts' : 'requests'];
  checkOutputs(flags);
  /** @type {import('../server/hunts.js').Plan} */
  const plan = {
    command,
    setting: {
      url: groups[0][0].url,
      ...bodyAndHeadersOf(flags),
      concurrency,
      timeoutMs: flags.requestTimeout,
      expected: flags.expectStatus,
    },
    isHttp2: flags.http && flags.http === '2',
    options: {
      warmup: flags.warmup,
      minRuns: flags.minRuns,
      maxRuns: flags.maxRuns,
      maxMs: flags.maxTime,
      expiryMs: flags.expiry,
      concurrency,
      toleratedBytesPerRun: flags.tolerate,
      ignore: flags.ignore,
      native: flags.native,
      strings: flags.strings,
      sourceMaps: mapFolders(sourceMaps),
      mapLocations: flags.mapLocations,
      file: flags.file,
    },
    snapshot: flags.snapshot,
    memoryLimitBytes: flags.memoryLimit,
    labelOf: flags.strings ? String : labelsFor(groups.flat().map(({ url }) => url)),
    startTimeoutMs: flags.startTimeout,
    signal,
    onProgress: (subject, progress) =>
      show(
        progress
          ? `${counted(progress.runs, scenario ? 'run' : 'request')}, ${progress.phase}: ${subject}`
          : `${subject}: starting the server`,
      ),
  };
  const { huntRoutes, huntUnder } = require('../server/hunts.js');
  const report = await (scenario || flags.load !== undefined
    ? huntUnder(scenario ? { scenario } : { load: flags.load }, plan)
    : huntRoutes(groups, Boolean(flags.abort), plan));
  return verdictOutcome(report, flags, () => routesText(report.routes, paint));
}

/** @param {import('commander').Command} program */
function addTo(program) {
  const command = program
    .command('hunt')
    .description('start a server, send it requests, and report whether it leaks')
    .usage('--url <url> [options] -- <command...>')
    .argument('<command...>', 'what starts the server, such as: node server.js')
    .option(
      '--url <url>',
      'a route; repeat it for more. {{i}} becomes a number unique to each request',
      parseUrl,
    )
    .option('--urls <file>', 'a file with a route on each line, which are hunted together')
    .option('--abort', 'clients hang up: before the first byte, in mid-body and in mid-upload')
    .addOption(
      new Option('--scenario <file>', 'a module that exports run(i, { url, fetch })').conflicts([
        ...ONLY_FOR_ROUTES,
        'load',
      ]),
    )
    .addOption(
      new Option('--load <command>', 'a command that makes the traffic, such as wrk').conflicts([
        ...ONLY_FOR_ROUTES,
        'header',
        'concurrency',
        'http',
      ]),
    )
    .option('-X, --method <method>', 'GET, or POST if there is a body', parseMethod)
    .option(
      '-H, --header <header>',
      '"Name: value"; may be repeated, and may hold {{i}}',
      parseHeader,
    )
    .option('--body <text>', 'the text, or @file; may hold {{i}}')
    .option(
      '--expect-status <statuses>',
      'the answers that are meant: as in 500, 200,404, 5xx or any (default: no error or redirect)',
      parseStatuses,
    )
    .addOption(
      new Option('--http <version>', "the version of HTTP (default: the server's newest)").choices([
        '1',
        '2',
      ]),
    )
    .option(
      '-c, --concurrency <count>',
      'requests or runs in flight at once (default: 4; 16 for aborts, 1 for a scenario)',
      parse.count,
    )
    .option('--warmup <count>', 'requests before anything is measured', parse.count)
    .option(
      '--min-runs <count>',
      'requests before growth can count as a leak (default: 1200)',
      parse.count,
    )
    .option('--max-runs <count>', 'the most requests for each route (default: 500000)', parse.count)
    .option(
      '--max-time <time>',
      'the most time for each route: milliseconds, or as in 90s',
      parse.duration,
      120_000,
    )
    .option(
      '--expiry <time>',
      'entries that expire within this time are no leak (default: 1s)',
      parse.duration,
    )
    .option(
      '--tolerate <bytes>',
      'leaks of up to this many bytes per request count as clean',
      parse.number,
    )
    .option(
      '--memory-limit <size>',
      "say how many requests at once this allows, as in 512MB (default: the heap's limit)",
      parse.bytes,
    )
    .option('--file <path>', 'keep a timeline for DevTools in this file or folder')
    .option('--map-locations', "write that timeline's stacks with their original names and places")
    .option('--html <file>', 'also write the report as a page')
    .option(
      '--strings',
      "show the program's data: strings, dictionaries' keys, and the queries of URLs",
    )
    .option(
      '--start-timeout <time>',
      'how long the server may take to listen',
      parse.duration,
      30_000,
    )
    .option('--request-timeout <time>', 'how long one request may take', parse.duration, 30_000);
  act(withSourceMaps(withSnapshot(withNative(withIgnore(command)))), perform);
}

module.exports = { addTo };
