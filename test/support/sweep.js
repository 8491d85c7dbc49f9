'use strict';
// Many cases of one kind. `npm test -- long` runs them all, and `npm test` every other one.
const sweep = (cases, first = 0) => cases.filter((_, at) => process.env.LONG || at % 2 === first);

module.exports = { sweep };
