// @ts-check
// Draws a struct's bytes, a cache line to a row.

const CACHE_LINE = 64;

/** @type {[Kind, string][]} */
const LEGEND = [
  ['integer', 'integer'], ['float', 'float'], ['char', 'char array'],
  ['pointer', 'pointer'], ['struct', 'embedded struct'], ['padding', 'padding'],
];

/**
 * @typedef {{member: Member, column: number, bytes: number}} Piece The part of a member within one row.
 * @typedef {{line: number, lines: number, pieces: Piece[]}} Row
 */

/**
 * The lines that one member fills share a row, which keeps a struct of many kilobytes short.
 * @param {Struct} struct
 */
function mapRows(struct) {
  /** @type {Row[]} */
  const rows = [];
  // Bit-fields and the arms of a union overlap, so each byte goes to the first member that has it.
  let at = 0;
  for (const member of struct.members.toSorted((a, b) => a.offset - b.offset)) {
    const end = member.offset + member.size;
    for (at = Math.max(at, member.offset); at < end;) {
      const [line, column] = [Math.floor(at / CACHE_LINE), at % CACHE_LINE];
      const bytes = Math.min(end - at, CACHE_LINE - column);
      const lines = bytes === CACHE_LINE ? Math.floor((end - at) / CACHE_LINE) : 1;
      if (rows.at(-1)?.line !== line) rows.push({ line, lines, pieces: [] });
      rows[rows.length - 1].pieces.push({ member, column, bytes });
      at += bytes * lines;
    }
  }
  return rows;
}

/**
 * @param {Schema} schema
 * @param {Struct} struct
 */
function byteMap(schema, struct) {
  // A small struct is drawn larger, so that its names fit.
  const columns = [16, 32].find((width) => struct.size <= width) ?? CACHE_LINE;
  /** @param {Row} row @param {Piece} piece */
  const cell = (row, { member, column, bytes }) => {
    const kind = schema.kind(member);
    const continued = row.line * CACHE_LINE + column > member.offset;
    const type = member.type + typeSuffix(member);
    const share = bytes / columns;
    return element('a', {
      class: `cell ${kind}${continued ? ' continued' : ''}${share < 1 / 16 ? ' narrow' : ''}`,
      style: `grid-column: ${column + 1} / span ${bytes}`,
      href: fragment(struct, member),
      title: `${member.name}: ${type}\noffset ${member.offset}, ${counted(member.size, 'byte')}`,
      tabindex: '-1',
      'data-member': member.name,
    },
    kind !== 'padding' && element('span', {}, continued ? `…${member.name}` : breakable(member.name)),
    kind !== 'padding' && !continued && share >= 1 / 8 && element('small', {}, type),
    row.lines > 1 && element('small', {}, `fills ${row.lines} cache lines`));
  };
  /** @param {string} label @param {HTMLElement[]} cells @param {string} kind */
  const line = (label, cells, kind) => element('div', { class: kind },
    element('span', { class: 'offset' }, label), element('div', { class: 'bytes' }, cells));
  const step = columns / 8;
  const ticks = Array.from({ length: 8 }, (_, index) =>
    element('span', { style: `grid-column: span ${step}` }, `+${index * step}`));
  const rows = mapRows(struct).map((row) => line(
    String(row.line * CACHE_LINE), row.pieces.map((piece) => cell(row, piece)), row.lines > 1 ? 'line folded' : 'line'));
  const present = new Set(struct.members.map((member) => schema.kind(member)));
  const legend = LEGEND.filter(([kind]) => present.has(kind))
    .map(([kind, label]) => element('span', {}, element('i', { class: `swatch ${kind}` }), label));
  return element('figure', {},
    // The member table says the same to a keyboard or a screen reader.
    element('div', { class: 'scroller' },
      element('div', { class: 'map', style: `--columns: ${columns}`, 'aria-hidden': 'true' }, line('', ticks, 'ruler'), rows)),
    element('figcaption', {}, legend,
      columns === CACHE_LINE && element('span', {}, 'A row is a 64-byte cache line, if the struct starts on one.')));
}
