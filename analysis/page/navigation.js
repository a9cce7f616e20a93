// What the page shows is kept in its address, so that links and the back button work.

const AXES = ["suite", "mode", "domain"];
const boards = [...document.querySelectorAll("template")];
let view = new URLSearchParams();
let shownBoard = null;

const boardOnly = (from) => new URLSearchParams(AXES.map((axis) => [axis, from.get(axis)]));

/** The boards that agree with the view on these axes, as far as any do. */
function boardsLike(wanted, axes) {
  return axes.reduce((left, axis) => {
    const same = left.filter((board) => board.dataset[axis] === wanted.get(axis));
    return same.length ? same : left;
  }, boards);
}

function switchFor(axis, place) {
  const names = new Set(boardsLike(view, AXES.slice(0, place)).map((board) => board.dataset[axis]));
  const choose = (name) => go(new URLSearchParams({ ...Object.fromEntries(view), [axis]: name }));
  const button = (name) => element("button", { ariaPressed: name === view.get(axis), onclick: () => choose(name) }, name);
  return styled("div", "switch", element("span", {}, axis), [...names].map(button));
}

function show() {
  view = new URLSearchParams(location.hash.slice(1));
  const [board] = boardsLike(view, AXES);
  if (!board) return;
  for (const axis of AXES) view.set(axis, board.dataset[axis]);
  if (board !== shownBoard) {
    shownBoard = board;
    find("#board").replaceChildren(board.content.cloneNode(true));
    find("#switches").replaceChildren(...AXES.map(switchFor));
    find("#jumps").replaceChildren(...[...document.querySelectorAll("section")].map((section) =>
      element("button", { className: "link", onclick: () => section.scrollIntoView() }, section.dataset.title)));
  }
  showFilters(view);
  showEpisodes(view);
}

function go(next) {
  history.pushState(null, "", `#${next}`);
  show();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  go(link.getAttribute("href").slice(1));
  find("#episodes").scrollIntoView();
});

find("#filters").onsubmit = (event) => event.preventDefault();
find("#filters").oninput = ({ target }) => {
  if (target.value) view.set(target.name, target.value);
  else view.delete(target.name);
  history.replaceState(null, "", `#${view}`);
  showEpisodes(view);
};

addEventListener("popstate", show);
show();
if ([...view.keys()].length > AXES.length) find("#episodes").scrollIntoView();
