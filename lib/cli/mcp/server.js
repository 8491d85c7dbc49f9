'use strict';
// The MCP server: progress, cancelling, paging and errors, for every tool alike.
const { McpServer } = require('@modelcontextprotocol/sdk/server/mcp.js');
const { StdioServerTransport } = require('@modelcontextprotocol/sdk/server/stdio.js');
const { version } = require('../../../package.json');
const { palette } = require('../../text/terminal.js');
const { STOP_SIGNALS, contextOf, describeFailure } = require('../command.js');
const { CommandFailure } = require('./child.js');
const { Pages } = require('./pages.js');
const { TOOLS } = require('./tools.js');
const { Workspace } = require('./workspace.js');

/** A client may give up on a call that is silent, so the latest progress is repeated. */
const PROGRESS_MS = 1000;

const INSTRUCTIONS = `Find a leak with hunt (a server that you can start), diagnose (one that runs) or run (a job). Change the line that the report names. Then do the same again, and give both reports to compare. To see what a holder has, use inspect.`;
const WITHOUT_DATA = ` The program's strings, keys and numbers are hidden, and equal texts have equal stand-ins. The user can show them by starting heapline mcp with --strings.`;

/**
 * @param {import('./tools.js').Tool} tool
 * @param {unknown} input
 * @param {import('@modelcontextprotocol/sdk/shared/protocol.js').RequestHandlerExtra<any, any>} request
 * @param {{ workspace: Workspace, pages: Pages }} kept
 */
async function answer(tool, input, { signal, _meta, sendNotification }, { workspace, pages }) {
  const params = { progressToken: _meta?.progressToken, progress: 0, message: 'starting' };
  function notify() {
    if (params.progressToken === undefined) return;
    params.progress++;
    sendNotification({ method: 'notifications/progress', params }).catch(() => {});
  }
  const timer = setInterval(notify, PROGRESS_MS);
  const context = {
    ...contextOf(signal, (text) => (params.message = text)),
    paint: palette(false),
    open: workspace.open,
    refusesData: !workspace.strings,
  };
  /** @param {string} text */
  const contentOf = (text) => [{ type: /** @type {const} */ ('text'), text: pages.first(text) }];
  try {
    return { content: contentOf(await tool.call(input, { workspace, pages, context })) };
  } catch (error) {
    const text = error instanceof CommandFailure ? error.message : describeFailure(error);
    return { content: contentOf(text), isError: true };
  } finally {
    clearInterval(timer);
  }
}

/** @param {{ strings: boolean }} options */
async function serve({ strings }) {
  const kept = { workspace: new Workspace({ strings }), pages: new Pages() };
  process.on('exit', () => kept.workspace.remove());
  const server = new McpServer(
    { name: 'heapline', version },
    { instructions: INSTRUCTIONS + (strings ? '' : WITHOUT_DATA) },
  );
  for (const [name, tool] of Object.entries(TOOLS)) {
    const { description, inputSchema, annotations } = tool;
    server.registerTool(name, { description, inputSchema, annotations }, (input, request) =>
      answer(tool, input, request, kept),
    );
  }
  // Closing cancels the calls under way, and the process ends once their children have.
  const close = () => void server.close().then(() => process.stdin.destroy());
  process.stdin.once('end', close);
  for (const name of STOP_SIGNALS) process.once(name, close);
  await server.connect(new StdioServerTransport());
}

module.exports = { serve };
