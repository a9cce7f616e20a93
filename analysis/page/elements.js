// Building the page's elements. Text only ever becomes text nodes, so nothing that a model wrote is markup.

const find = (selector) => document.querySelector(selector);
const data = JSON.parse(find("#data").textContent);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

const styled = (tag, className, ...children) => element(tag, { className }, ...children);

/** One value of the episode with this number. */
function valueOf(episode, name) {
  const column = data.episodes[name];
  return column.values[column.codes[episode]];
}

const taskOf = (episode) => data.tasks[valueOf(episode, "task")];
const labelOf = (episode) => data.labels[valueOf(episode, "model")];

function costOf(episode) {
  const usd = valueOf(episode, "cost_usd");
  return usd === null ? "-" : `$${usd >= 1 ? usd.toFixed(2) : usd.toPrecision(3)}`;
}

function outcomeBadge(episode) {
  const diagnosis = valueOf(episode, "diagnosis");
  return styled("span", diagnosis ? "badge bad" : "badge good", diagnosis ?? "passed");
}
