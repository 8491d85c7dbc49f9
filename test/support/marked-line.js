'use strict';
const fs = require('node:fs');

/** The line that ends with this comment. */
const markedLine = (file, mark) =>
  fs
    .readFileSync(file, 'utf8')
    .split('\n')
    .findIndex((line) => line.endsWith(`// ${mark}`)) + 1;

module.exports = { markedLine };
