'use strict';

/**
 * For a message to a Worker's inspector. Node 20 passes on an empty one in place of any that is not
 * ASCII.
 * @param {unknown} value
 */
const asciiJson = (value) =>
  JSON.stringify(value).replace(
    /[\x7f-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

module.exports = { asciiJson };
