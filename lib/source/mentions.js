'use strict';
// Finds a name in a script's text, to tell which pieces are worth parsing. A test here may let through
// what is not asked for, such as a word in a string.

/** @typedef {(before: string, after: string) => boolean} Test Of the text on each side, without spaces. */

const REACH = 80;

/** @satisfies {Record<string, Test>} */
const KINDS = {
  any: () => true,
  variable: (before) => !/[^.]\.$/.test(before.slice(-2)),
  declaration: (before, after) =>
    /(\b(function|class|var|let|const|using|as|import)|[*/])$/.test(before.slice(-9)) ||
    (/([,{[:]|\.\.)$/.test(before.slice(-2)) && /^(=(?!=)|[,;}\]/]|$)/.test(after)),
  functionName: (before, after) => !before.endsWith('.') || /^=(?!=)/.test(after),
};

/**
 * @param {string} text
 * @param {string} name One that is a word must stand alone.
 * @param {{ start: number, end: number, kind: keyof typeof KINDS }} where
 * @returns {number[]} Its offsets.
 */
function findMentions(text, name, { start, end, kind }) {
  const [part, isWord] = [text.slice(start, end + name.length), /^[\w$]+$/.test(name)];
  const offsets = [];
  for (let at = -1; (at = part.indexOf(name, at + 1)) >= 0;) {
    const [from, to] = [start + at, start + at + name.length];
    if (isWord && /[\w$]/.test(text.charAt(from - 1) + text.charAt(to))) continue;
    const before = text.slice(Math.max(0, from - REACH), from).trimEnd();
    if (KINDS[kind](before, text.slice(to, to + REACH).trimStart())) offsets.push(from);
  }
  return offsets;
}

module.exports = { KINDS, findMentions };
