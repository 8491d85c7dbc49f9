'use strict';
// The tools, each a thin form of a command.
const fs = require('node:fs');
const { z } = require('zod');
const { readStoredReport } = require('../../report/stored.js');
const { reportText } = require('../../text/leak-text.js');
const { routesText } = require('../../text/routes-text.js');
const { compare } = require('../diff.js');
const { inspect } = require('../inspect.js');
const { summarize } = require('../summary.js');
const { runCommand } = require('./child.js');

/** @typedef {import('../command.js').Context} Context */
/** @typedef {{ workspace: import('./workspace.js').Workspace, pages: import('./pages.js').Pages, context: Context }} Means */
/**
 * @typedef {object} Tool
 * @property {string} description
 * @property {import('zod').ZodRawShape} inputSchema
 * @property {import('@modelcontextprotocol/sdk/types.js').ToolAnnotations} annotations
 * @property {(input: any, means: Means) => Promise<string> | string} call
 */

const READS = { readOnlyHint: true, openWorldHint: false };
const STARTS = { readOnlyHint: false, destructiveHint: true, openWorldHint: true };
const ATTACHES = { readOnlyHint: false, destructiveHint: false, openWorldHint: true };

const command = z
  .array(z.string())
  .min(1)
  .describe('The program and its arguments. No shell is used.');
const cwd = z.string().optional().describe('The folder to start it in.');
const ignore = z
  .array(z.string())
  .optional()
  .describe('Known leaks: parts of holders, or packages.');
const pid = z
  .number()
  .int()
  .positive()
  .describe('A Node process, or a launcher such as npm start.');
const file = z.string().describe('A .heapsnapshot or .heaptimeline.');
const top = z.number().int().positive().max(1000).optional().describe('How many rows.');

/** @param {Record<string, unknown>} values By the flag's name. */
const flagsOf = (values) =>
  Object.entries(values).flatMap(([name, given]) =>
    [given].flat().flatMap((value) => {
      if (value === undefined || value === false) return [];
      return value === true ? `--${name}` : `--${name}=${value}`;
    }),
  );

/** @param {number | undefined} seconds */
const timeOf = (seconds) => seconds && `${seconds}s`;

/**
 * @param {string} name Of a command that ends in a verdict.
 * @param {{ flags: Record<string, unknown>, operands: string[], cwd?: string }} order
 * @param {Means} means
 */
async function verdictOf(name, { flags, operands, cwd }, { workspace, context }) {
  const output = workspace.newFile(name, '.json');
  const args = [name, ...flagsOf({ ...flags, strings: workspace.strings }), '--', ...operands];
  const failures = await runCommand(args, { output, cwd }, context);
  const report = /** @type {import('../../types').ServerHuntReport} */ (readStoredReport(output));
  return [
    `Report, for compare: ${output}`,
    report.routes ? routesText(report.routes, context.paint) : reportText(report, context.paint),
    ...failures,
  ].join('\n\n');
}

/** @type {(read: () => Promise<import('../command.js').Outcome>, means: Means) => Promise<string>} */
const textOf = (read, { workspace }) => workspace.inTurn(async () => (await read()).text());

/** @type {Record<string, Tool>} */
const TOOLS = {
  hunt: {
    description:
      'Starts a server, sends it requests, and says whether it leaks, how much, who holds it and which line to change. It keeps a snapshot for inspect. Takes 5 to 120 seconds.',
    inputSchema: {
      command,
      cwd,
      url: z
        .string()
        .describe(
          'The route, with the port that the server listens on. {{i}} becomes a new number in each request.',
        ),
      method: z.string().optional(),
      headers: z.array(z.string()).optional().describe('Each as "Name: value".'),
      body: z.string().optional(),
      abort: z.boolean().optional().describe('Clients hang up early.'),
      scenario: z
        .string()
        .optional()
        .describe('A module that exports run(i, { url, fetch }), in place of plain requests.'),
      expectStatus: z.string().optional().describe('As in 404 or 5xx, if errors are meant.'),
      maxSeconds: z.number().positive().optional().describe('What a report calls --max-time.'),
      minRuns: z.number().int().positive().optional().describe('What a report calls --min-runs.'),
      maxRuns: z.number().int().positive().optional().describe('What a report calls --max-runs.'),
      ignore,
    },
    annotations: STARTS,
    call({ command, cwd, headers, expectStatus, maxSeconds, minRuns, maxRuns, ...same }, means) {
      const snapshot = means.workspace.newFile('server', '.heapsnapshot');
      const renamed = {
        header: headers,
        'expect-status': expectStatus,
        'max-time': timeOf(maxSeconds),
        'min-runs': minRuns,
        'max-runs': maxRuns,
      };
      return verdictOf(
        'hunt',
        { flags: { ...same, ...renamed, snapshot }, operands: command, cwd },
        means,
      );
    },
  },
  diagnose: {
    description:
      'Attaches to a running process, observes it under its own traffic, and reports as hunt does. The process pauses for some milliseconds at each look. Takes up to 2 minutes.',
    inputSchema: {
      pid,
      maxSeconds: z.number().positive().optional().describe('What a report calls --for.'),
      snapshot: z.boolean().optional().describe('Keep one for inspect.'),
      ignore,
    },
    annotations: ATTACHES,
    call({ pid, maxSeconds, snapshot, ignore }, means) {
      const kept = snapshot && means.workspace.newFile('process', '.heapsnapshot');
      const flags = { for: timeOf(maxSeconds), snapshot: kept, ignore };
      return verdictOf('diagnose', { flags, operands: [String(pid)] }, means);
    },
  },
  run: {
    description:
      "Starts a script, a job, a build or a test suite, follows it to its end, and reports what grew. The command's own output is left out.",
    inputSchema: { command, cwd, ignore },
    annotations: STARTS,
    call: ({ command, cwd, ignore }, means) =>
      verdictOf('run', { flags: { ignore }, operands: command, cwd }, means),
  },
  capture: {
    description:
      'Attaches to a running process, and writes a snapshot of its heap for summarise and inspect.',
    inputSchema: { pid },
    annotations: ATTACHES,
    async call({ pid }, { workspace, context }) {
      const output = workspace.newFile('capture', '.json');
      const flags = flagsOf({ attach: true, strings: workspace.strings });
      const failures = await runCommand(['capture', ...flags, String(pid)], { output }, context);
      /** @type {{ files: { pid: number, threadId: number, file: string }[] }} */
      const { files } = JSON.parse(fs.readFileSync(output, 'utf8'));
      const lines = files.map((one) => `Process ${one.pid}, thread ${one.threadId}: ${one.file}`);
      return [...lines, ...failures].join('\n');
    },
  },
  summarise: {
    description:
      'Says what fills a heap: the largest holders with their lines, waste, and classes. It reads profiles too.',
    inputSchema: {
      file,
      filter: z.string().optional().describe('Only classes with this in their name.'),
      top,
    },
    annotations: READS,
    call: ({ file, ...options }, means) =>
      textOf(() => summarize([file], options, means.context), means),
  },
  inspect: {
    description:
      'Looks inside a holder. By default it prints what is selected, and what letting go of it would free. Give at most one of groupBy, keys, heldBy and breakdown.',
    inputSchema: {
      file,
      selector: z
        .string()
        .describe(
          'A holder as reports spell it, with [*] for its entries and .name for a field; or class:Order; or @123.',
        ),
      where: z
        .record(z.string(), z.union([z.string(), z.number(), z.boolean()]))
        .optional()
        .describe('Fields, and the values that they must have.'),
      groupBy: z.string().optional().describe('A field, such as tenant.name.'),
      keys: z.boolean().optional().describe("A container's keys, by their common beginnings."),
      heldBy: z.boolean().optional().describe('All that refers to them.'),
      breakdown: z.boolean().optional().describe('Their bytes, by field and class.'),
      depth: z.number().int().min(0).optional(),
      top,
      skip: z.number().int().min(0).optional(),
    },
    annotations: READS,
    call({ file, selector, where = {}, ...flags }, means) {
      const filters = Object.entries(where).map(([field, value]) => [field, String(value)]);
      return textOf(
        () => inspect([file, selector], { ...flags, where: filters }, means.context),
        means,
      );
    },
  },
  compare: {
    description:
      'Given the reports from before and after a change, says which leaks are fixed, which remain and which are new. Given two snapshots, says what grew.',
    inputSchema: {
      before: z.string(),
      after: z.string(),
      markdown: z.boolean().optional().describe('For a pull request.'),
    },
    annotations: READS,
    call({ before, after, markdown }, means) {
      return textOf(() => compare([before, after], { top: 10, markdown }, means.context), means);
    },
  },
  more: {
    description: 'The next page of a long answer.',
    inputSchema: { cursor: z.number().int() },
    annotations: READS,
    call: ({ cursor }, { pages }) => pages.rest(cursor),
  },
};

module.exports = { TOOLS };
