// @ts-check
// One struct: its figures, its members, and its links to other types.

/** A default may be an array of thousands of numbers. */
const MAX_DEFAULT_LENGTH = 120;

/**
 * @param {Schema} schema
 * @param {Member} member
 */
function memberNotes(schema, member) {
  const value = JSON.stringify(member.default);
  const notes = [
    member.bool && 'bool',
    member.bits && `${counted(member.bits, 'bit')} from bit ${member.bit_offset}`,
    member.in_union && 'an arm of a union',
    member.holds,
    member.generated && 'added by the generator',
    member.stored_as && `stored as ${member.stored_as}`,
    value && `default ${value.length > MAX_DEFAULT_LENGTH ? `${value.slice(0, MAX_DEFAULT_LENGTH)}…` : value}`,
  ].filter(Boolean);
  const items = member.enum ? schema.enums.get(member.enum) : undefined;
  return [
    member.doc && element('div', { class: 'doc' }, member.doc),
    notes.length > 0 && element('div', { class: 'quiet' }, notes.join(' · ')),
    items && element('details', {}, element('summary', {}, `enum ${member.enum}`),
      items.map(([name, number]) => element('div', { class: 'code' }, `${name} = ${number}`))),
  ];
}

/**
 * @param {Schema} schema
 * @param {Struct} struct
 */
function memberTable(schema, struct) {
  const head = ['Offset', 'Size', 'Name', 'Type', 'Notes'].map((label) => element('th', { scope: 'col' }, label));
  const rows = struct.members.map((member) =>
    element('tr', { 'data-member': member.name, class: isPadding(member) ? 'quiet' : '' },
      element('td', { class: 'code' }, String(member.offset)),
      element('td', { class: 'code' }, String(member.size)),
      element('td', { class: 'code' }, element('i', { class: `swatch ${schema.kind(member)}` }),
        element('a', { class: 'member', href: fragment(struct, member) }, member.name)),
      element('td', { class: 'code' }, typeLink(schema, member.type), typeSuffix(member)),
      element('td', {}, memberNotes(schema, member))));
  return element('div', { class: 'scroller' },
    element('table', { class: 'members' }, element('thead', {}, element('tr', {}, head)), element('tbody', {}, rows)));
}

/**
 * @param {Schema} schema
 * @param {Struct} struct
 */
function relations(schema, struct) {
  /** @param {(member: Member) => boolean} how */
  const uses = (how) => [...new Set(struct.members.filter(how).map((member) => member.type))]
    .filter((type) => !schema.primitives.has(type)).map((type) => typeLink(schema, type));
  /** @param {(member: Member) => boolean} how */
  const usedBy = (how) => [...schema.users.get(struct.name) ?? []].flatMap((user) => {
    const member = user.members.find((member) => member.type === struct.name && how(member));
    return member ? [element('a', { href: fragment(user, member) }, user.name)] : [];
  });
  /** @param {Member} member */
  const isEmbedded = (member) => !isPointer(member);
  /** @type {[string, HTMLElement[]][]} */
  const groups = [
    ['Embeds', uses(isEmbedded)], ['Points to', uses(isPointer)],
    ['Embedded in', usedBy(isEmbedded)], ['Pointed to by', usedBy(isPointer)],
  ];
  return element('dl', {}, groups.filter(([, links]) => links.length > 0)
    .flatMap(([label, links]) => [element('dt', {}, label), element('dd', { class: 'code' }, links)]));
}

/**
 * @param {Schema} schema
 * @param {Struct} struct
 */
function structView(schema, struct) {
  const facts = [
    counted(struct.size, 'byte'),
    `aligned to ${struct.align}`,
    struct.pack && `packed to ${struct.pack}`,
    counted(struct.members.length, 'member'),
    `${counted(paddingOf(struct), 'byte')} of padding`,
    counted(Math.ceil(struct.size / CACHE_LINE), 'cache line'),
    struct.stored_as && `stored as ${struct.stored_as}`,
  ];
  return element('article', {},
    element('h1', {}, struct.name),
    element('p', { class: 'quiet' }, facts.filter(Boolean).join(' · ')),
    struct.doc && element('p', { class: 'doc' }, struct.doc),
    struct.size > 0 && byteMap(schema, struct),
    relations(schema, struct),
    struct.members.length > 0 && memberTable(schema, struct));
}
