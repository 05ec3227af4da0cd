// @ts-check
// The embedded dna.json, and what follows from it. Names key only Maps, since a name may be `__proto__`.

/**
 * @typedef {object} Member
 * @property {string} name
 * @property {string} type
 * @property {number} offset
 * @property {number} size
 * @property {string} declarator
 * @property {string} [stored_as]
 * @property {string} [enum]
 * @property {boolean} [bool]
 * @property {number} [bit_offset]
 * @property {number} [bits]
 * @property {boolean} [in_union]
 * @property {string} [holds]
 * @property {boolean} [generated]
 * @property {unknown} [default]
 * @property {string} [doc]
 *
 * @typedef {object} Struct
 * @property {string} name
 * @property {number} size
 * @property {number} align
 * @property {Member[]} members
 * @property {string} [stored_as]
 * @property {number} [pack]
 * @property {string} [doc]
 *
 * @typedef {object} Dna
 * @property {number} pointer_size
 * @property {string} endian
 * @property {string[]} primitives
 * @property {{name: string, items: Record<string, number | string>}[]} enums
 * @property {Struct[]} structs
 *
 * @typedef {'integer' | 'float' | 'char' | 'pointer' | 'struct' | 'padding'} Kind
 */

/**
 * Keeps the digits of a 64-bit integer, which a double would round.
 * @param {string} _key
 * @param {unknown} value
 * @param {{source?: string}} [context]
 */
function exactInteger(_key, value, context) {
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? context?.source ?? value : value;
}

class Schema {
  /** @param {string} json */
  constructor(json) {
    // A reviver makes parsing several times slower, and few schemas need it.
    /** @type {{title: string, dna: Dna}} */
    const { title, dna } = JSON.parse(json, /[^.\d]\d{16}/.test(json) ? exactInteger : undefined);
    this.title = title;
    this.target = `${dna.pointer_size}-byte pointers, ${dna.endian}-endian`;
    this.primitives = new Set(dna.primitives);
    this.enums = new Map(dna.enums.map((entry) => [entry.name, Object.entries(entry.items)]));
    this.byName = new Map(dna.structs.map((struct) => [struct.name, struct]));
    const { compare } = new Intl.Collator('en');
    this.structs = [...this.byName.values()].sort((a, b) => compare(a.name, b.name));
    /** @type {Map<string, Set<Struct>>} The structs that embed or point to each type. */
    this.users = new Map();
    for (const struct of this.structs) {
      for (const { type } of struct.members) {
        this.users.set(type, (this.users.get(type) ?? new Set()).add(struct));
      }
    }
  }

  /**
   * @param {Member} member
   * @returns {Kind}
   */
  kind(member) {
    if (isPadding(member)) return 'padding';
    if (isPointer(member)) return 'pointer';
    if (!this.primitives.has(member.type)) return 'struct';
    if (member.type === 'float' || member.type === 'double') return 'float';
    return member.type === 'char' && member.size > 1 ? 'char' : 'integer';
  }
}

/** @param {Member} member */
function isPadding(member) {
  return (member.stored_as ?? member.name).startsWith('_pad');
}

/** @param {Member} member */
function isPointer(member) {
  return /^[*(]/.test(member.declarator);
}

/** @param {Struct} struct */
function paddingOf(struct) {
  return struct.members.filter(isPadding).reduce((sum, member) => sum + member.size, 0);
}

/**
 * What follows the type's name in C, such as ` *[4]`.
 * @param {Member} member
 */
function typeSuffix({ declarator }) {
  const pointer = declarator.startsWith('(') ? '(*)()' : declarator.match(/^\*+/)?.[0];
  return (pointer ? ` ${pointer}` : '') + (declarator.match(/\[\d+\]/g) ?? []).join('');
}
