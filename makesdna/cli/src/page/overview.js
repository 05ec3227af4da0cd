// @ts-check
// The first view: the structs most worth a look.

const RANKING_LENGTH = 15;

/**
 * @param {Schema} schema
 * @param {string} heading
 * @param {string} unit
 * @param {(struct: Struct) => number} measure
 */
function ranking(schema, heading, unit, measure) {
  const top = schema.structs.map((struct) => ({ struct, value: measure(struct) }))
    .filter(({ value }) => value > 0).sort((a, b) => b.value - a.value).slice(0, RANKING_LENGTH);
  const items = top.map(({ struct, value }) => element('li', { style: `--share: ${100 * value / top[0].value}%` },
    typeLink(schema, struct.name), element('small', {}, counted(value, unit))));
  return top.length > 0 && element('section', {}, element('h2', {}, heading), element('ol', {}, items));
}

/** @param {Schema} schema */
function overview(schema) {
  return element('article', {},
    element('h1', {}, schema.title),
    element('p', { class: 'quiet' }, `${counted(schema.structs.length, 'struct')}, ${schema.target}`),
    element('div', { class: 'rankings' },
      ranking(schema, 'Largest', 'byte', (struct) => struct.size),
      ranking(schema, 'Most padding', 'byte', paddingOf),
      ranking(schema, 'Most used', 'struct', (struct) => schema.users.get(struct.name)?.size ?? 0)));
}
