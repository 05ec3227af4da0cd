// @ts-check
// Connects the URL, the keyboard and the pointer to the views.

const schema = new Schema(byId('data').textContent ?? '');
const searchBox = /** @type {HTMLInputElement} */ (byId('search'));
const view = byId('view');
const results = byId('results');

/** @type {string | null | undefined} The struct that `view` shows, or null for the overview. */
let shownName;

/**
 * Marks a member in both the map and the table.
 * @param {'selected' | 'hovered'} mark
 * @param {string | null | undefined} name
 */
function markMember(mark, name) {
  for (const node of view.querySelectorAll('[data-member]')) {
    node.classList.toggle(mark, node.getAttribute('data-member') === name);
  }
}

function markCurrentResult() {
  const struct = schema.byName.get(shownName ?? '');
  const wanted = currentRoute().get('member');
  const member = struct?.members.find(({ name }) => name === wanted);
  results.querySelector('[aria-current]')?.removeAttribute('aria-current');
  if (!struct) return;
  const links = [...results.querySelectorAll('a')];
  /** @param {string} href */
  const find = (href) => links.find((link) => link.getAttribute('href') === href);
  const link = find(fragment(struct, member)) ?? find(fragment(struct));
  link?.setAttribute('aria-current', 'page');
  return link;
}

/** @param {string | null} name */
function showStruct(name) {
  const struct = name === null ? undefined : schema.byName.get(name);
  view.replaceChildren(struct ? structView(schema, struct) : overview(schema));
  if (name !== null && !struct) {
    view.prepend(element('p', { role: 'alert' }, `This page has no struct named “${name}”.`));
  }
  document.title = struct ? `${struct.name} – ${schema.title}` : schema.title;
  view.scrollTop = 0;
  shownName = name;
}

function followRoute() {
  const route = currentRoute();
  // A link has no query, and leaves the search as it is.
  const query = route.get('q') ?? searchBox.value;
  if (shownName === undefined || query !== searchBox.value) showResults(schema, searchBox.value = query);
  const name = route.get('struct') ?? (schema.structs.length === 1 ? schema.structs[0].name : null);
  if (name !== shownName) showStruct(name);
  markMember('selected', route.get('member'));
  markCurrentResult()?.scrollIntoView({ block: 'nearest' });
  /** @type {HTMLElement | null} */
  const selected = view.querySelector('tr.selected .member');
  // Focusing also scrolls to the row, and lets Tab go on from there.
  (selected ?? view).focus();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const typing = event.target === searchBox;
  const item = event.target instanceof Element ? event.target.closest('#results li') : null;
  if ((event.key === '/' && !typing) || (event.key === 'Escape' && item)) {
    searchBox.focus();
    searchBox.select();
  } else if (event.key === 'Enter' && typing) {
    results.querySelector('a')?.click();
  } else if (event.key === 'ArrowDown' && (typing || item)) {
    (item ? item.nextElementSibling : results)?.querySelector('a')?.focus();
  } else if (event.key === 'ArrowUp' && item) {
    (item.previousElementSibling?.querySelector('a') ?? searchBox).focus();
  } else {
    return;
  }
  event.preventDefault();
}

/** @param {Event} event */
function onHover({ target }) {
  const owner = target instanceof Element ? target.closest('[data-member]') : null;
  markMember('hovered', owner?.getAttribute('data-member'));
}

byId('home').textContent = schema.title;
searchBox.addEventListener('input', () => {
  showResults(schema, searchBox.value);
  markCurrentResult();
});
// Not on each key: browsers limit how often the URL may change.
searchBox.addEventListener('change', () => recordQuery(searchBox.value));
view.addEventListener('pointerover', onHover);
view.addEventListener('focusin', onHover);
document.addEventListener('keydown', onKey);
document.addEventListener('click', ({ target }) => {
  // A link to the current URL fires no `hashchange`, but should still lead to its row.
  if (target instanceof Element && target.closest('a')?.hash === location.hash) followRoute();
});
window.addEventListener('hashchange', followRoute);
followRoute();
