'use strict';

/**
 * @param {string} text
 * @param {number} i What `{{i}}` stands for.
 */
const fillIn = (text, i) => text.replaceAll('{{i}}', String(i));

module.exports = { fillIn };
