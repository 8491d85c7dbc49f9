'use strict';
const { codedError } = require('../errors.js');

const PEERS = ['@modelcontextprotocol/sdk', 'zod'];

function checkPeers() {
  try {
    require.resolve('@modelcontextprotocol/sdk/server/mcp.js');
    require.resolve('zod');
  } catch {
    throw codedError(
      'MISSING_PACKAGE',
      `heapline mcp needs two packages that servers can do without. Run: npm install --save-dev ${PEERS.join(' ')}`,
    );
  }
}

/** @param {import('commander').Command} program */
function addTo(program) {
  program
    .command('mcp')
    .description('serve these commands to a coding agent, over MCP on stdin and stdout')
    .option('--strings', "let the agent see the program's data: strings, keys and numbers")
    .action(({ strings }) => {
      checkPeers();
      return require('./mcp/server.js').serve({ strings: Boolean(strings) });
    });
}

module.exports = { addTo };
