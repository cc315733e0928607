/** Stands in for a Memento, which holds JSON. */
export function storage() {
  const saved = new Map();
  return {
    get: (key, otherwise) => (saved.has(key) ? JSON.parse(saved.get(key)) : otherwise),
    update: async (key, value) => void saved.set(key, JSON.stringify(value)),
  };
}
