// @ts-check
// The URL fragment: `#struct=Object&member=loc&q=float`, with each part optional.

function currentRoute() {
  return new URLSearchParams(location.hash.slice(1));
}

/**
 * @param {Struct} struct
 * @param {Member} [member]
 */
function fragment(struct, member) {
  const route = new URLSearchParams({ struct: struct.name });
  if (member) route.set('member', member.name);
  return `#${route}`;
}

/**
 * Puts the search in the URL without adding to the history.
 * @param {string} query
 */
function recordQuery(query) {
  const route = currentRoute();
  if (query) route.set('q', query);
  else route.delete('q');
  history.replaceState(null, '', `#${route}`);
}

/**
 * A link to the type, or its bare name if the page has no such struct.
 * @param {Schema} schema
 * @param {string} name
 */
function typeLink(schema, name) {
  const struct = schema.byName.get(name);
  return struct ? element('a', { href: fragment(struct) }, name) : element('span', {}, name);
}
