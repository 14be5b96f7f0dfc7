/** This member's corner of the browser's storage. `set` says whether it worked. */
export function openStorage(prefix) {
  const attempt = (action, otherwise) => {
    try {
      return action();
    } catch {
      return otherwise; // storage is blocked or full
    }
  };
  const get = (key) => attempt(() => JSON.parse(localStorage.getItem(`${prefix}:${key}`)), null);
  return {
    get,
    set: (key, value) => attempt(() => (localStorage.setItem(`${prefix}:${key}`, JSON.stringify(value)), true), false),
    remove: (key) => attempt(() => localStorage.removeItem(`${prefix}:${key}`)),
    all: (kind) =>
      attempt(() => Object.keys(localStorage), [])
        .filter((key) => key.startsWith(`${prefix}:${kind}:`))
        .map((key) => get(key.slice(prefix.length + 1))),
  };
}
