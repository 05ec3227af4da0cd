// @ts-check
// Finds structs and members, and lists them.

/** @typedef {{struct: Struct, member?: Member}} Hit */

/** One letter matches thousands of members, and listing them all would make typing lag. */
const MAX_HITS = 200;

/**
 * Best first: structs, then members by name or type; in each, whole names, prefixes, then substrings.
 * `Object.loc` looks for members of the matching structs only.
 * @param {Schema} schema
 * @param {string} query Lower case.
 * @returns {Hit[]}
 */
function findHits(schema, query) {
  const dot = query.indexOf('.');
  const [owner, word] = [query.slice(0, Math.max(dot, 0)), query.slice(dot + 1)];
  /** @param {string} name @param {string} part */
  const rank = (name, part) => {
    const at = name.toLowerCase().indexOf(part);
    return at < 0 ? Infinity : at > 0 ? 6 : name.length > part.length ? 3 : 0;
  };
  /** @type {(Hit & {order: number})[]} */
  const hits = [];
  for (const struct of schema.structs) {
    const base = owner ? 3 * rank(struct.name, owner) : 0;
    const own = dot < 0 ? rank(struct.name, word) : Infinity;
    // Structs lead, or the many members of one type would bury the few structs named like it.
    if (own < Infinity) hits.push({ struct, order: own - 9 });
    for (const member of struct.members) {
      const type = Math.min(rank(member.type, word), member.enum ? rank(member.enum, word) : Infinity);
      const order = base + Math.min(rank(member.name, word), type + 1);
      if (order < Infinity) hits.push({ struct, member, order });
    }
  }
  return hits.sort((a, b) => a.order - b.order);
}

/** @param {Hit} hit */
function hitItem({ struct, member }) {
  const name = member ? [element('span', { class: 'quiet' }, `${struct.name}.`), ...breakable(member.name)] : struct.name;
  const detail = member ? (member.enum ?? member.type) + typeSuffix(member) : `${struct.size} B`;
  const link = element('a', { href: fragment(struct, member), tabindex: '-1' },
    element('span', {}, name), element('small', {}, detail));
  return element('li', {}, link);
}

/**
 * @param {Schema} schema
 * @param {string} text What the search box holds.
 */
function showResults(schema, text) {
  const query = text.trim().toLowerCase();
  const hits = query ? findHits(schema, query) : schema.structs.map((struct) => ({ struct }));
  const shown = query ? hits.slice(0, MAX_HITS) : hits;
  const list = byId('results');
  list.replaceChildren();
  for (const hit of shown) list.append(hitItem(hit));
  list.scrollTop = 0;
  const total = counted(hits.length, query ? 'result' : 'struct');
  byId('count').textContent = shown.length < hits.length ? `First ${shown.length} of ${total}` : total;
}
