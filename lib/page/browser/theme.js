'use strict';
// Light or dark. The system decides until the reader does, and the browser remembers that choice.
const { h } = require('./dom.js');

const STORAGE_KEY = 'heapline-theme';

/** @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // A sandboxed frame, in which CI services show files, has none. The choice lasts until a
    // reload.
  }
}

/** Applies the remembered theme, and gives the button that switches it. */
function themeButton() {
  const { style } = document.documentElement;
  withStorage((storage) => {
    const stored = storage.getItem(STORAGE_KEY);
    if (stored === 'light' || stored === 'dark') style.colorScheme = stored;
  });
  const onclick = () => {
    const isDark = style.colorScheme
      ? style.colorScheme === 'dark'
      : matchMedia('(prefers-color-scheme: dark)').matches;
    style.colorScheme = isDark ? 'light' : 'dark';
    withStorage((storage) => storage.setItem(STORAGE_KEY, style.colorScheme));
  };
  return h('button', { onclick, 'aria-label': 'Switch between light and dark' }, '◐');
}

module.exports = { themeButton };
