'use strict';
// A minified function's name. It works on the text alone: a profile has frames from many scripts,
// and parsing them all would take seconds.

/** How far before its parameters a function's name can be, or a constructor's class. */
const REACH = { name: 200, class: 20_000 };
const DECLARATION =
  /(?:(?:export\s+)?(?:default\s+)?(?:async\s+)?function\s*\*?\s*([\w$]+)\s*(?:<[^(]*>)?\(|(?:(?:export\s+)?(?:const|let|var)\s+)([\w$]+)\s*(?::[^=]+)?=\s*(?:async\b\s*)?(?:function\b\s*\*?\s*\(|\(|[\w$]+\s*=>))[^)]*\)?/g;

/**
 * The offset at which the code gives the function this name.
 * @param {string} code
 * @param {number} start
 * @param {string} name
 */
function findName(code, start, name) {
  const word = `(?<![\\w$])${name.replace(/\$/g, '\\$')}(?![\\w$])`;
  /** @type {(reach: number, pattern: string) => number | undefined} */
  const lastBefore = (reach, pattern) => {
    const from = Math.max(0, start - reach);
    const match = [...code.slice(from, start).matchAll(new RegExp(pattern, 'g'))].at(-1);
    return match && from + match.index;
  };
  const ownClass = new RegExp(`^class\\s+(?=${word})`).exec(code.slice(start, start + REACH.name));
  if (ownClass) return start + ownClass[0].length;
  if (/constructor\s*$/.test(code.slice(Math.max(0, start - 20), start)))
    return lastBefore(REACH.class, `(?<=class\\s+)${word}|${word}(?=\\s*=\\s*class\\b)`);
  return lastBefore(
    REACH.name,
    `${word}(?=\\s*(?:[=:]\\s*(?:async\\s*)?(?:function\\s*\\*?\\s*)?)?$)`,
  );
}

/**
 * Minifiers drop a name that nothing uses, but the original's line still has it.
 * @param {import('./source-map.js').Original} original
 */
function declaredName(original) {
  const line = original.source.text()?.lineAt(original.line) ?? '';
  if (line.length > 1000) return undefined;
  const declaration = [...line.matchAll(DECLARATION)].findLast(
    ({ index, 0: text }) => index < original.column && original.column <= index + text.length,
  );
  return declaration?.[1] ?? declaration?.[2];
}

/**
 * @param {import('./script.js').Script} script
 * @param {import('../types').Frame} frame As V8 recorded it.
 * @param {import('./source-map.js').Original} original
 */
function restoreFunctionName(script, frame, original) {
  // V8 calls a method `t.render` or `get size`.
  const name = /[\w$]*$/.exec(frame.functionName)?.[0] ?? '';
  if (frame.functionName && (!name || !script.map?.mayHaveRenamed(name)))
    return frame.functionName.replace(/^(?:[\w$]{1,2}\.)+/, '');
  const start = script.code?.offsetOf(frame);
  const offset =
    name && script.code && start !== undefined
      ? findName(script.code.text, start, name)
      : undefined;
  const restored =
    (offset === undefined ? undefined : script.nameAt(offset, name)) ??
    declaredName(original) ??
    // Some minifiers map a function that they moved to the name that stood in its place.
    (!name && original.slack === -'function'.length && original.name !== 'function'
      ? original.name
      : undefined) ??
    // Without the code, a name is the function's if its mapping starts just before the parameters.
    (name && original.slack === -name.length ? original.name : undefined);
  return restored && restored !== name ? restored : frame.functionName;
}

module.exports = { restoreFunctionName };
