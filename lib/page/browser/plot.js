'use strict';
// The frame of a chart of memory over time or work: its scale, and a point for each look.
const { bytes } = require('../../text/units.js');
const { h } = require('./dom.js');

const [LEFT, RIGHT, TOP] = [62, 470, 10];

class Plot {
  #range;
  /** Tells of the point that has the focus. */
  status = h('span', { role: 'status' });

  /** @param {{ low: number, high: number, end: number, bottom: number }} range `bottom` is in pixels. */
  constructor(range) {
    this.#range = range;
  }

  /** @type {(at: number) => number} */
  #x = (at) => LEFT + ((RIGHT - LEFT) * at) / this.#range.end;

  /** @param {number} value */
  #y(value) {
    const { low, high, bottom } = this.#range;
    return bottom - ((bottom - TOP) * (value - low)) / (high - low);
  }

  /** @type {(at: number, value: number) => string} For the `points` of a shape. */
  corner = (at, value) => `${this.#x(at)},${this.#y(value)}`;

  /**
   * @param {object} chart
   * @param {string} chart.label
   * @param {string} chart.endLabel
   * @param {HTMLElement[]} chart.shapes
   * @param {{ at: number, value: number, label: string }[]} chart.points
   */
  draw({ label, endLabel, shapes, points }) {
    const { high, bottom } = this.#range;
    return h(
      'svg',
      { viewBox: `0 0 480 ${bottom + 22}`, role: 'group', 'aria-label': label },
      [0, high / 2, high].map((value) => [
        h('line.grid', { x1: LEFT, x2: RIGHT, y1: this.#y(value), y2: this.#y(value) }),
        h(
          'text',
          { x: LEFT - 6, y: this.#y(value) + 4, 'text-anchor': 'end' },
          value ? bytes(value) : '0',
        ),
      ]),
      h('text', { x: LEFT, y: bottom + 17 }, '0'),
      h('text', { x: RIGHT, y: bottom + 17, 'text-anchor': 'end' }, endLabel),
      shapes,
      points.map((point) =>
        h(
          'circle',
          {
            cx: this.#x(point.at),
            cy: this.#y(point.value),
            r: 2.5,
            tabindex: 0,
            role: 'img',
            onfocus: () => (this.status.textContent = point.label),
          },
          h('title', null, point.label),
        ),
      ),
    );
  }
}

module.exports = { Plot };
