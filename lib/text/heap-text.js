'use strict';
// Summaries, objects and diffs, for a terminal. The answer comes first.
const {
  bySizeOfChange,
  bytesDeltaOf,
  describeHeapChange,
  separateClasses,
  totalDeltaOf,
  survivorsTitle,
} = require('./change-text.js');
const { formatFacts, formatHolder, wrap } = require('./facts-text.js');
const { describeFrees } = require('./finding-lines.js');
const { entriesIn, formatBreakdown, inspectCommand } = require('./inspection-text.js');
const { formatPath, formatStack } = require('./path-text.js');
const { describeEdge, describeItem } = require('./steps.js');
const { clip } = require('./printable.js');
const { indent, place, table } = require('./terminal.js');
const { bytes, count, counted, signed } = require('./units.js');
const { formatTimeline } = require('./timeline-text.js');
const { formatWaste } = require('./waste-text.js');

/** @typedef {import('./terminal.js').Palette} Palette */
/** @typedef {import('../types').Item} Item */
/** @typedef {import('../types').Neighbour} Neighbour */
/**
 * @typedef {Pick<import('../types').Heap, 'kind' | 'nodeCount' | 'edgeCount' | 'totalBytes'> & {
 *   suspects: import('../types').Suspect[],
 *   waste: import('../types').Waste[],
 *   breakdown?: import('../types').Breakdown,
 *   classCount: number,
 *   classes: import('../types').ClassRow[],
 *   objects?: Item[],
 *   timeline?: import('../types').Interval[],
 *   hasGreyBars?: boolean,
 *   allocations?: (import('../types').Frame & import('../types').Survivors)[],
 * }} HeapSummary
 */

const SYSTEM_DISTANCE = 100_000_000;
const HOLDERS_WITH_PATH = 3;

/** @param {number} distance */
const describeDistance = (distance) =>
  distance < 0 || distance >= SYSTEM_DISTANCE ? '-' : count(distance);

/** @param {{ name: string, location?: import('../types').Frame }} row */
const describeClass = ({ name, location }) =>
  clip(name, 70) + (location ? `  ${place(location)}` : '');

/**
 * @param {Palette} paint
 * @param {[title: string, body: string | undefined | false][]} sections Those without a body are
 *   left out.
 */
const joinSections = (paint, sections) =>
  sections
    .flatMap(([title, body]) => (body ? [`${paint.bold(title)}\n${indent(body)}`] : []))
    .join('\n\n');

/**
 * @param {string[]} header
 * @param {string} alignments
 * @param {string[][] | undefined} rows
 */
const list = (header, alignments, rows) =>
  rows?.length ? table([header, ...rows], alignments) : undefined;

/** @param {(Item | Neighbour)[] | undefined} items */
const itemList = (items) =>
  list(
    ['retained', 'id', 'object'],
    'rll',
    items?.map((item) => [
      bytes(item.retainedBytes),
      `@${item.id}`,
      describeItem(item) + ('edge' in item ? `  via ${describeEdge(item)}` : ''),
    ]),
  );

/**
 * @param {HeapSummary} summary
 * @param {string} file
 * @param {Palette} paint
 */
function formatHeapSummary(
  {
    kind,
    nodeCount,
    totalBytes,
    suspects,
    breakdown,
    waste,
    classes,
    objects,
    timeline,
    hasGreyBars,
    allocations,
  },
  file,
  paint,
) {
  const piles = suspects.map((row, at) => {
    const { holder, heldBytes, heldCount, share, entries } = row;
    const amount = entries ? entriesIn(entries) : counted(heldCount, 'object');
    const details = [wrap(describeFrees(row)), formatHolder(row, paint)];
    if (at === 0 && breakdown)
      details.push(
        formatFacts(
          [
            ['Made of', formatBreakdown(breakdown)],
            ['Inside', inspectCommand(file, holder)],
          ],
          paint,
        ),
      );
    return `${paint.bold(clip(holder, 100))} holds ${bytes(heldBytes)} in ${amount}, ${Math.round(share * 100)}% of the heap\n${indent(details.join('\n'))}`;
  });
  const classRows = classes.map((row) => [
    bytes(row.retainedBytes),
    bytes(row.selfBytes),
    count(row.count),
    describeDistance(row.distance),
    describeClass(row),
  ]);
  const functionRows = allocations?.map((row) => [
    bytes(row.liveBytes),
    count(row.liveCount),
    clip(row.functionName, 48),
    place(row),
  ]);
  const lostGrey = hasGreyBars
    ? ''
    : '\nheapline did not record this file, so what was collected is not in it.';
  const sections = joinSections(paint, [
    ['Timeline', timeline && formatTimeline(timeline, { colour: paint.isOn }) + lostGrey],
    [
      survivorsTitle(allocations?.[0]?.estimated),
      list(['live', 'objects', 'function', 'file:line'], 'rrll', functionRows),
    ],
    ['Where memory piles up', piles.join('\n')],
    ['Waste', formatWaste(waste, paint)],
    [
      'Classes',
      list(['retained', 'shallow', 'count', 'distance', 'class'], 'rrrrl', classRows) ??
        'None matches.',
    ],
    ['Largest objects', itemList(objects)],
  ]);
  return `A ${kind} of ${bytes(totalBytes)} in ${counted(nodeCount, 'object')}\n\n${sections}`;
}

/**
 * @param {{ object: Item & { stack?: import('../types').Frame[] }, path: import('../types').Step[], retainers: Neighbour[], dominators: Item[], children: Neighbour[] }} facts
 * @param {Palette} paint
 */
function formatObject({ object, path, retainers, dominators, children }, paint) {
  const sections = joinSections(paint, [
    ['Kept alive by', formatPath(path, paint)],
    ['Made in', object.stack && formatStack(object.stack)],
    ['Retainers', itemList(retainers)],
    ['Dominators, nearest first', itemList(dominators)],
    ['Children', itemList(children)],
  ]);
  return `${describeItem(object)} @${object.id} takes ${bytes(object.selfBytes)} and retains ${bytes(object.retainedBytes)}\n\n${sections}`;
}

/**
 * @param {import('../types').Diff} diff
 * @param {number} top
 * @param {Palette} paint
 */
function formatDiff({ matchedBy, classes, holders, survivors }, top, paint) {
  /** @param {{ bytesDelta: number, countDelta: number }} row */
  const change = (row) => [signed(row.bytesDelta, bytes), signed(row.countDelta, count)];
  /**
   * @template {{ path: import('../types').Step[] }} Row
   * @param {Row[] | undefined} rows
   * @param {(row: Row) => string} describe
   */
  const withPaths = (rows, describe) =>
    rows
      ?.slice(0, top)
      .map(
        (row, at) =>
          describe(row) + (at < HOLDERS_WITH_PATH ? `\n${indent(formatHolder(row, paint))}` : ''),
      )
      .join('\n');
  /** @param {(typeof holders)[number]} row */
  const describeHolder = (row) =>
    `${paint.bold(clip(row.holder, 100))}  ${change(row).join(', ')} ${Math.abs(row.countDelta) === 1 ? 'object' : 'objects'}`;
  const total = totalDeltaOf(classes);
  // Beside the largest change, a hundredth of it is noise.
  const floor = Math.max(0, ...holders.map((row) => Math.abs(row.bytesDelta))) / 100;
  /** @param {number} sign Classes that went the same way as the heap are listed however small. */
  const classFloor = (sign) => (sign * total < 0 ? floor : 0);
  /** @type {(verb: string, sign: number) => [string, string | undefined][]} */
  const sectionsOf = (verb, sign) => [
    [
      `Holders that ${verb}`,
      withPaths(
        bySizeOfChange(holders, bytesDeltaOf).filter((row) => sign * row.bytesDelta > floor),
        describeHolder,
      ),
    ],
    [
      `Classes that ${verb}`,
      list(
        ['bytes', 'count', 'class'],
        'rrl',
        bySizeOfChange(separateClasses(classes), bytesDeltaOf)
          .filter((row) => sign * row.bytesDelta > classFloor(sign))
          .slice(0, top)
          .map((row) => [...change(row), describeClass(row)]),
      ),
    ],
  ];
  const [gains, losses] = [sectionsOf('grew', 1), sectionsOf('shrank', -1)];
  const sections = joinSections(paint, [
    ...(total < 0 ? [...losses, ...gains] : [...gains, ...losses]),
    [
      'Born between the first two, alive in the third',
      survivors &&
        (withPaths(
          survivors,
          (row) =>
            `${paint.bold(clip(row.name, 70))}  ${bytes(row.bytes)}, ${counted(row.count, 'object')}`,
        ) ||
          'Nothing.'),
    ],
  ]);
  const method =
    matchedBy === 'id' ? 'matched by object id' : 'matched by path, since the files share no ids';
  return `${describeHeapChange(total, { classes, holders })} (${method})\n\n${sections}`.trimEnd();
}

module.exports = { formatHeapSummary, formatObject, formatDiff };
