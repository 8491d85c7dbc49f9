'use strict';
// Which function a call goes to, as far as the code shows it.
const { createRequire, isBuiltin } = require('node:module');
const { isAbsolute } = require('node:path');
const { calleeOf, calledName, isClass, isFunction, keyOf } = require('./syntax.js');

/** @typedef {import('./syntax.js').AstNode} AstNode */
/** @typedef {import('./script.js').Script} Script */
/** @typedef {{ script: Script, node: AstNode }} Code A node, with the script that it is in. */

/**
 * The module and the export that a variable was imported from.
 * @param {import('./syntax.js').Variable | undefined} variable
 * @returns {{ from: string, name?: string } | undefined}
 */
function importOf(variable) {
  /** @type {AstNode} */
  const definition = variable?.defs[0];
  if (definition?.type === 'ImportBinding')
    return { from: definition.parent.source.value, name: definition.node.imported?.name };
  const value = definition?.node.init;
  const call = value?.object ?? value;
  if (!call || calledName(call) !== 'require') return undefined;
  const name = keyOf(call === value ? definition.name.parent : value);
  return { from: String(call.arguments[0]?.value), name };
}

/**
 * @param {import('./sources.js').Sources} sources
 * @param {Script} script
 * @param {string} specifier
 */
function importedScript(sources, script, specifier) {
  try {
    const file = createRequire(script.file).resolve(specifier);
    return isAbsolute(file) ? sources.script(file) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * The function or class that the script has under this name, if it has just one.
 * @param {Script | undefined} script
 * @param {string[]} names In order of preference.
 * @returns {Code | undefined}
 */
function onlyOneNamed(script, names) {
  const found = names
    .map((name) => script?.syntax?.functionsNamed(name) ?? [])
    .find((some) => some.length > 0);
  return script && found?.length === 1 ? { script, node: found[0] } : undefined;
}

/**
 * @param {AstNode} callee
 * @returns {AstNode} The `a` of `a.b.c`.
 */
const baseOf = (callee) => (callee.type === 'MemberExpression' ? baseOf(callee.object) : callee);

/** @param {Code} call Whether it calls something of another module that is not one of Node's. */
function isCallOfImport({ script, node }) {
  const imported = importOf(script.syntax?.variableOf(baseOf(calleeOf(node))));
  return imported !== undefined && !isBuiltin(imported.from);
}

/**
 * @param {import('./sources.js').Sources} sources
 * @param {Code} call A call or a `new`.
 * @returns {Code | undefined} A function or a class.
 */
function targetOf(sources, { script, node }) {
  const callee = calleeOf(node);
  const base = baseOf(callee);
  const variable = script.syntax?.variableOf(base);
  const imported = importOf(variable);
  const name = calledName(node);
  if (!name) return undefined;
  if (imported) {
    const names = base === callee ? (imported.name ? [imported.name] : [name, 'exports']) : [name];
    return onlyOneNamed(importedScript(sources, script, imported.from), names);
  }
  if (base !== callee)
    return base.type === 'Identifier' && !variable ? undefined : onlyOneNamed(script, [name]);
  /** @type {AstNode} */
  const definition = variable?.defs[0];
  if (!definition || definition.type === 'Parameter') return undefined;
  const values =
    definition.type === 'Variable'
      ? variable?.references.flatMap((use) => use.writeExpr ?? [])
      : [definition.node];
  return values?.length === 1 && (isFunction(values[0]) || isClass(values[0]))
    ? { script, node: values[0] }
    : undefined;
}

module.exports = { isCallOfImport, targetOf };
