'use strict';

/**
 * Without its credentials, and with `…` for its query. It need not parse: it may hold `{{i}}`.
 * @param {string} url
 */
const urlWithoutData = (url) =>
  url.replace(/^((?:\w+:)?\/\/|)[^/?#]*@/, '$1').replace(/(?:\?(?!…(?:#\d+)?$)|(?<!…)#).*/s, '?…');

/**
 * Routes that differ only in their data get their numbers after a `#`, so that they can be told apart.
 * @param {string[]} urls All that the user gave, in that order.
 * @returns {(url: string) => string}
 */
function labelsFor(urls) {
  const given = [...new Set(urls)];
  const labels = given.map(urlWithoutData);
  return (url) => {
    const [label, at] = [urlWithoutData(url), given.indexOf(url)];
    const isShared = labels.indexOf(label) !== labels.lastIndexOf(label);
    return isShared && at >= 0 && label !== url ? `${label}#${at + 1}` : label;
  };
}

module.exports = { labelsFor, urlWithoutData };
