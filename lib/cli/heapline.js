#!/usr/bin/env node
'use strict';
// The command line. Each command is a file that adds itself to the program.
const path = require('node:path');
const { Command } = require('commander');
const { version } = require('../../package.json');
const { EXIT, reportFailure, tellParent } = require('./command.js');

const COMMANDS = [
  'hunt',
  'diagnose',
  'run',
  'summary',
  'inspect',
  'retainers',
  'diff',
  'report',
  'budget',
  'export',
  'attach',
  'capture',
  'redact',
  'mcp',
  'build',
];

async function main() {
  const program = new Command('heapline')
    .description(
      'Finds memory leaks in Node.js: whether, how much, who holds it, which line made it.',
    )
    .version(version)
    .configureOutput({
      // A URL or a header can have a password in it.
      outputError(text, write) {
        const failure = text.replace(
          /(--(?:url|header) <[^>]*>' argument) '[^]*' (?=is invalid)/,
          '$1 ',
        );
        write(failure);
        tellParent({ failure });
      },
    })
    .showHelpAfterError('(add --help for usage)')
    .addHelpText(
      'after',
      `\nExit status: 0 fine, 1 leak found or budget exceeded, 2 could not do the job, 3 inconclusive.\nThe manual starts at ${path.join(__dirname, '../../README.md')}`,
    )
    .exitOverride((error) => process.exit(error.exitCode === 0 ? EXIT.fine : EXIT.failed));
  for (const name of COMMANDS) require(`./${name}.js`).addTo(program);
  await program.parseAsync();
}

// `heapline summary … | head` closes the pipe early, which is no failure.
process.stdout.on('error', (error) => {
  if (error.code !== 'EPIPE') reportFailure(error);
});
main().catch(reportFailure);
