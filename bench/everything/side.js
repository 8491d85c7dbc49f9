'use strict';
// Times one side of one row, in a process of its own, and prints the milliseconds.
//   node --expose-gc side.js ROW ours|peer small|large
const ROWS = {
  ...require('./calls.js').ROWS,
  ...require('./readers.js').ROWS,
  ...require('./servers.js').ROWS,
};

if (require.main === module) {
  const [name, side, size] = process.argv.slice(2);
  ROWS[name][side](size).then((ms) => process.stdout.write(`\n${ms}\n`, () => process.exit()));
}

module.exports = { ROWS };
