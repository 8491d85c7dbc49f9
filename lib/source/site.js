'use strict';
// From the function that made a leak's objects to the expression, and to the statement that stores
// them. docs/source.md gives the rules. Where the code leaves any doubt, the site is not exact.
const { targetOf } = require('./calls.js');
const { toFile } = require('./disk.js');
const { expressionsThatFit } = require('./expressions.js');
const { isProgram, makerOf } = require('./packages.js');
const { frameKey } = require('./sources.js');
const { findStores } = require('./stores.js');
const { enclosingFunction, isClass, nameOf, ownNodes, startOf } = require('./syntax.js');

/** @typedef {import('../types').Frame} Frame */
/** @typedef {import('./calls.js').Code} Code */
/** @typedef {import('./shapes.js').Specimen} Specimen */
/** @typedef {import('./stores.js').Holder & { stack: Frame[], specimen: Specimen | null, itemClass: string }} Clues All as V8 has them. */

const MAX_FRAMES = 8;
/** V8 inlines only small functions. */
const INLINED = { depth: 4, length: 4000 };

/**
 * The frame that V8 would record for the function.
 * @param {Code} code
 * @returns {Frame}
 */
function recordedFrame({ script, node }) {
  const code = /** @type {import('./source-text.js').SourceText} */ (script.code);
  return {
    functionName: nameOf(node),
    file: script.name,
    ...code.positionOf(startOf(node, code.text)),
  };
}

/**
 * A call in a chain starts where the whole chain does, so it is shown by its method's name.
 * @param {import('./syntax.js').AstNode} node
 */
function pointOf(node) {
  let receiver = node.type === 'CallExpression' && node.callee.object;
  while (receiver?.object) receiver = receiver.object;
  const isChained = receiver && !/^(Identifier|ThisExpression|Super)$/.test(receiver.type);
  return isChained ? { start: node.callee.property.start, end: node.end } : node;
}

class SiteFinder {
  #sources;
  #traced;

  /**
   * @param {import('./sources.js').Sources} sources
   * @param {Frame[]} tracedFrames The functions that were seen to allocate in frames of their own.
   */
  constructor(sources, tracedFrames) {
    this.#sources = sources;
    this.#traced = new Set(tracedFrames.map((frame) => this.#keyOf(frame)));
  }

  /** @param {Frame} frame */
  #keyOf(frame) {
    return frameKey({ ...frame, functionName: '', file: toFile(frame.file) });
  }

  /**
   * @param {Frame | undefined | null} frame
   * @returns {Code | undefined}
   */
  #functionOf(frame) {
    const script = frame && this.#sources.script(frame.file);
    const node = frame && script?.syntax?.functionAt(script.code?.offsetOf(frame));
    return script && node ? { script, node } : undefined;
  }

  /**
   * The functions that this one calls, and so on.
   * @param {Code} caller
   * @param {(callee: Code) => boolean} accepts
   */
  #calleesOf(caller, accepts, depth = INLINED.depth) {
    const found = new Map([[caller.node, { ...caller, depth: 0 }]]);
    for (const one of found.values()) {
      for (const node of one.depth < depth ? ownNodes(one.node) : []) {
        const target = node.callee && targetOf(this.#sources, { script: one.script, node });
        if (target && isClass(target.node))
          target.node = target.node.body.body.find(
            (/** @type {any} */ part) => part.kind === 'constructor',
          )?.value;
        if (target?.node && !found.has(target.node) && accepts(target))
          found.set(target.node, { ...target, depth: one.depth + 1 });
      }
    }
    return [...found.values()].slice(1);
  }

  /**
   * An instance of a subclass is made in `super()`, below the frames of its constructors.
   * @param {Clues} clues
   */
  #withoutConstructors({ stack, specimen }) {
    const origin = specimen?.type === 'object' && specimen.origin;
    const at = origin ? stack.findIndex((frame) => this.#keyOf(frame) === this.#keyOf(origin)) : -1;
    const node = at < 0 ? undefined : this.#functionOf(stack[at])?.node;
    const owner = node?.parent?.kind === 'constructor' ? node.parent.parent.parent : node;
    return owner?.superClass ? stack.slice(at + 1) : stack;
  }

  /**
   * The maker, and the callees that V8 may have inlined into it.
   * @param {Code} maker
   */
  #bodiesOf(maker) {
    /** @param {Code} code */
    const mayBeInlined = (code) =>
      code.node.end - code.node.start < INLINED.length &&
      !this.#traced.has(this.#keyOf(recordedFrame(code)));
    return [maker, ...this.#calleesOf(maker, mayBeInlined)];
  }

  /** @param {Code} code */
  #describe(code) {
    const { place, excerpt, isSure } = code.script.locate(pointOf(code.node));
    const { functionName } = this.#sources.frame(
      recordedFrame({ ...code, node: enclosingFunction(code.node) }),
    );
    return { where: { functionName, ...place, ...(excerpt && { excerpt }) }, isSure };
  }

  /**
   * @param {Frame} maker
   * @returns {NonNullable<import('../types').Leak['site']>}
   */
  #startOfFunction(maker) {
    const script = this.#sources.script(maker.file);
    const start = script?.code?.offsetOf(maker);
    const excerpt =
      start === undefined ? undefined : script?.locate({ start, end: start + 1 }).excerpt;
    return { ...this.#sources.frame(maker), exact: false, ...(excerpt && { excerpt }) };
  }

  /**
   * @param {Clues} clues
   * @returns {Pick<import('../types').Leak, 'site' | 'store' | 'stack'>}
   */
  find(clues) {
    // Mapping first finds out which maps are stale.
    const stack = clues.stack.map(this.#sources.frame);
    try {
      return this.#findIn(clues, [...stack]);
    } catch {
      // Code that defeats the search, by its depth for one, must not cost the user the verdict.
      const maker = makerOf(clues.stack);
      return { stack, ...(maker && { site: { ...this.#sources.frame(maker), exact: false } }) };
    }
  }

  /**
   * @param {Clues} clues
   * @param {Frame[]} stack As it is shown.
   */
  #findIn(clues, stack) {
    const frames = this.#withoutConstructors(clues);
    const makerAt = frames.findIndex(isProgram);
    const maker = this.#functionOf(frames[makerAt]);
    const onStack = clues.stack
      .filter(isProgram)
      .slice(0, MAX_FRAMES)
      .flatMap((frame) => this.#functionOf(frame) ?? []);
    const nearby = [
      ...onStack,
      ...onStack.slice(0, 3).flatMap((code) => this.#calleesOf(code, () => true, 2)),
    ];
    const stores = findStores(this.#sources, clues, [
      ...new Map(nearby.map((code) => [code.node, code])).values(),
    ]);

    const item = clues.specimen ?? clues.path.at(-1);
    const closure = item?.type === 'closure' && clues.itemClass && this.#functionOf(item.origin);
    /** @type {Code[]} */
    let fitting = [];
    if (closure && closure.node.parent) {
      fitting = [closure];
    } else if (maker && clues.specimen) {
      fitting = expressionsThatFit(this.#sources, {
        ...clues,
        specimen: clues.specimen,
        bodies: this.#bodiesOf(maker),
        callee: frames[makerAt - 1],
        stores,
      });
    } else if (maker && !clues.itemClass) {
      // Nothing is new but the holder's own storage, which is the store's doing.
      fitting = stores.filter(({ node }) => enclosingFunction(node) === maker.node);
    }

    const exact = fitting.length === 1 ? this.#describe(fitting[0]) : undefined;
    const fallback = frames[makerAt] ?? clues.stack.find((frame) => frame.file);
    const site = exact?.isSure
      ? { ...exact.where, exact: true }
      : fallback && this.#startOfFunction(fallback);
    if (
      exact?.isSure &&
      maker &&
      clues.specimen &&
      enclosingFunction(fitting[0].node) !== maker.node
    ) {
      const inlined = recordedFrame({ ...fitting[0], node: enclosingFunction(fitting[0].node) });
      if (!clues.stack.some((frame) => this.#keyOf(frame) === this.#keyOf(inlined)))
        stack.splice(clues.stack.indexOf(frames[makerAt]), 0, this.#sources.frame(inlined));
    }
    const store = stores.length === 1 ? this.#describe(stores[0]) : undefined;
    return { stack, ...(site && { site }), ...(store?.isSure && { store: store.where }) };
  }
}

module.exports = { SiteFinder };
