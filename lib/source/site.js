'use strict';
// From the function that made a leak's objects to the expression, and to the statement that stores
// them. docs/reports.md gives the rules. Where the code leaves any doubt, the site is not exact.
const { attempt } = require('./attempt.js');
const { readCallSite, takersOf } = require('./call-site.js');
const { toFile } = require('./disk.js');
const { expressionsThatFit } = require('./expressions.js');
const { callLevels, mayBeInlined } = require('./inlining.js');
const { isProgram, makerOf } = require('./packages.js');
const { functionOf, placeOf, recordedFrame, startOfFunction } = require('./places.js');
const { frameKey } = require('./sources.js');
const { findStores } = require('./stores.js');
const { linksOf } = require('./structures.js');
const { enclosingFunction, nodesIn } = require('./syntax.js');

/** @typedef {import('../types').Frame} Frame */
/** @typedef {import('./calls.js').Code} Code */
/** @typedef {import('./shapes.js').Specimen} Specimen */
/**
 * What is known of a leak. Names and positions are those of the code that ran, except that
 * `holderNames` are the original ones.
 * @typedef {import('./stores.js').Holder & { script: string, stack: Frame[], specimen: Specimen | null, itemClass: string, holderNames?: string[] }} Clues
 */
/**
 * `made` is the expression at an exact site.
 * @typedef {{ made?: Code, stores: import('./stores.js').Store[] }} FoundCode
 */

const MAX_FRAMES = 8;

/**
 * Whether the function around a statement has one of these names in it.
 * @type {(statement: Code, names: string[]) => boolean}
 */
const mentionsAny = ({ node }, names) =>
  nodesIn(enclosingFunction(node)).some(({ name }) => names.includes(name));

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
   * The stack from the caller of `new` outward. An instance of a subclass is allocated in
   * `super()`, so its stack starts with the frames of its constructors.
   * @param {Clues} clues
   */
  #withoutConstructors({ stack, specimen }) {
    const origin = specimen?.type === 'object' && specimen.origin;
    const at = origin ? stack.findIndex((frame) => this.#keyOf(frame) === this.#keyOf(origin)) : -1;
    const node = at < 0 ? undefined : functionOf(this.#sources, stack[at])?.node;
    const owner = node?.parent?.kind === 'constructor' ? node.parent.parent.parent : node;
    return owner?.superClass ? stack.slice(at + 1) : stack;
  }

  /**
   * The maker, and the callees that V8 may have inlined into it.
   * @param {Code} maker
   */
  #bodiesOf(maker) {
    /** @param {Code} code */
    const isMissing = (code) =>
      mayBeInlined(code) && !this.#traced.has(this.#keyOf(recordedFrame(code)));
    return [...callLevels(this.#sources, maker, isMissing)].flat();
  }

  /**
   * @param {Clues} clues
   * @returns {{ lines: Pick<import('../types').Leak, 'site' | 'store' | 'stack'>, code: FoundCode, caller: import('./call-site.js').CallSite }}
   */
  find(clues) {
    // The stack is mapped before the search, since that discards any source map that is stale.
    const stack = clues.stack.map(this.#sources.frame);
    return attempt(
      () => this.#findIn(clues, [...stack]),
      () => {
        const maker = makerOf(clues.stack);
        const site = maker && { ...this.#sources.frame(maker), exact: false };
        return { lines: { stack, ...(site && { site }) }, code: { stores: [] }, caller: {} };
      },
    );
  }

  /**
   * @param {Clues} clues
   * @param {Frame[]} stack As it is shown.
   */
  #findIn(clues, stack) {
    const frames = this.#withoutConstructors(clues);
    const makerAt = frames.findIndex(isProgram);
    const maker = functionOf(this.#sources, frames[makerAt]);
    const onStack = clues.stack
      .filter(isProgram)
      .slice(0, MAX_FRAMES)
      .flatMap((frame) => functionOf(this.#sources, frame) ?? []);
    const nearby = [
      ...onStack,
      ...onStack
        .slice(0, 3)
        .flatMap((code) => [...callLevels(this.#sources, code, () => true, 2)].slice(1).flat()),
    ];
    const links = clues.kind === 'chain' ? linksOf(clues.path) : [];
    // A statement that only moves a chain's head is not what makes it longer.
    const stores = findStores(this.#sources, clues, [
      ...new Map(nearby.map((code) => [code.node, code])).values(),
    ]).filter((store) => links.length === 0 || mentionsAny(store, links));

    const item = clues.specimen ?? clues.path.at(-1);
    const closure =
      item?.type === 'closure' && clues.itemClass && functionOf(this.#sources, item.origin);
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
      // Only the holder's own storage has grown, so the statement that adds to it is the site.
      fitting = stores.filter(({ node }) => enclosingFunction(node) === maker.node);
    }

    const exact = fitting.length === 1 ? placeOf(this.#sources, fitting[0]) : undefined;
    const fallback = frames[makerAt] ?? clues.stack.find((frame) => frame.file);
    const site = exact?.isSure
      ? { ...exact.where, exact: true }
      : fallback && { ...startOfFunction(this.#sources, fallback), exact: false };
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
    const store = stores.length === 1 ? placeOf(this.#sources, stores[0]) : undefined;
    const code = { made: exact && fitting[0], stores };
    const caller = readCallSite(this.#sources, clues, code);
    const isStoreSure =
      Boolean(caller.isGivenObject && caller.callSite?.exact) ||
      (code.made !== undefined && takersOf(this.#sources, stores, code.made).length > 0);
    // Of several statements that add to the holder, the one nearest to the stack is only a guess.
    const isStoreShown =
      store?.isSure && (isStoreSure || findStores(this.#sources, clues, []).length <= 1);
    const lines = {
      stack,
      ...(site && { site }),
      ...(isStoreShown && { store: { ...store.where, exact: isStoreSure } }),
    };
    return { lines, code, caller };
  }
}

module.exports = { SiteFinder };
