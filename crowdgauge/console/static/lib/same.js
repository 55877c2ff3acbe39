// Equality of plain data.

/** @param {string} _ @param {unknown} value */
const withSortedKeys = (_, value) =>
  value instanceof Object && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** The order of keys does not count, nor does a key whose value is undefined. @param {unknown} a @param {unknown} b */
export const same = (a, b) => JSON.stringify(a, withSortedKeys) === JSON.stringify(b, withSortedKeys);
