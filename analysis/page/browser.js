// The list of episodes and its filters.

const PAGE_SIZE = 25;
const split = (text) => (text ? text.split("|") : []);

// Each filter reads one column, and says which of its choices a value of that column has.
const FILTERS = {
  model: { title: "Model", column: "model", choices: (model) => [model] },
  outcome: { title: "Outcome", column: "outcomes", choices: split },
  capability: { title: "Capability", column: "task", choices: (task) => data.tasks[task].capabilities },
  mess: { title: "Mess", column: "task", choices: (task) => data.tasks[task].messes },
  family: { title: "Family", column: "task", choices: (task) => [data.tasks[task].family] },
  near_miss: { title: "Near miss", column: "near_miss", choices: (name) => (name ? [name] : []) },
  tasks: { title: "Tasks", column: "task_sets", choices: split },
};

let listed = [];
let page = 0;

/** Tests each distinct value once, so that filtering stays quick however many episodes there are. */
function narrowed(episodes, name, test) {
  const { values, codes } = data.episodes[name];
  const kept = values.map(test);
  return episodes.filter((episode) => kept[codes[episode]]);
}

function filterControl(name, episodes, view) {
  const { title, column, choices } = FILTERS[name];
  const { values, codes } = data.episodes[column];
  const present = [...new Set(episodes.map((episode) => codes[episode]))].flatMap((code) => choices(values[code]));
  const first = (choice) => -["passed", "failed"].indexOf(choice);
  const options = [...new Set([...present, ...view.getAll(name)])].sort().sort((a, b) => first(a) - first(b));
  const option = (value) => element("option", { value, selected: value === view.get(name) },
    name === "model" ? data.labels[value] : value);
  return element("label", { hidden: options.length === 0 },
    title, element("select", { name }, element("option", { value: "" }, "any"), options.map(option)));
}

function episodesOnBoard(view) {
  const inMode = narrowed([...data.episodes.task.codes.keys()], "mode", (mode) => mode === view.get("mode"));
  return narrowed(inMode, "task", (task) =>
    data.tasks[task].suite === view.get("suite") && ["all", data.tasks[task].domain].includes(view.get("domain")));
}

function showFilters(view) {
  const episodes = episodesOnBoard(view);
  const search = element("input", { name: "task", type: "search", value: view.get("task") ?? "" });
  find("#filters").replaceChildren(
    ...Object.keys(FILTERS).map((name) => filterControl(name, episodes, view)),
    element("label", {}, "Task or request", search),
    element("button", { type: "button", onclick: () => go(boardOnly(view)) }, "Clear"));
}

function showEpisodes(view) {
  listed = episodesOnBoard(view);
  for (const [name, { column, choices }] of Object.entries(FILTERS)) {
    if (view.has(name)) listed = narrowed(listed, column, (value) => choices(value).includes(view.get(name)));
  }
  const words = view.get("task")?.trim().toLowerCase();
  if (words) {
    // An id is also the start of other ids, so a whole id finds only its task.
    const isId = (task) => task.task_id.toLowerCase() === words;
    const mentions = (task) => `${task.task_id} ${task.request ?? ""}`.toLowerCase().includes(words);
    const test = data.tasks.some(isId) ? isId : mentions;
    listed = narrowed(listed, "task", (task) => test(data.tasks[task]));
  }
  turnTo(0);
}

function episodeRow(episode) {
  const value = (name) => valueOf(episode, name);
  return element("tr", { onclick: () => openEpisode(episode) },
    styled("td", "text", styled("button", "link", taskOf(episode).task_id)),
    styled("td", "text", labelOf(episode)),
    styled("td", "number", value("trial")),
    styled("td", "text", outcomeBadge(episode)),
    styled("td", "text", value("near_miss")),
    [value("turns"), value("tool_calls"), costOf(episode)].map((text) => styled("td", "number", text)));
}

function turnTo(number) {
  page = number;
  const start = page * PAGE_SIZE;
  const end = Math.min(start + PAGE_SIZE, listed.length);
  find("#episode-rows").replaceChildren(...listed.slice(start, end).map(episodeRow));
  find("#episode-count").textContent =
    end ? `${start + 1} to ${end} of ${listed.length.toLocaleString("en")}` : "No episode matches.";
  find("#previous").disabled = page === 0;
  find("#next").disabled = end === listed.length;
}

find("#previous").onclick = () => turnTo(page - 1);
find("#next").onclick = () => turnTo(page + 1);
find("#save-episodes").onclick = () => {
  const names = ["model", "mode", "trial", "outcomes", "near_miss", "stop", "turns", "tool_calls", "cost_usd"];
  const ofTask = ["suite", "domain", "task_id"];
  const row = (episode) => [...ofTask.map((name) => taskOf(episode)[name]), ...names.map((name) => valueOf(episode, name))];
  saveCsv("episodes", [[...ofTask, ...names], ...listed.map(row)]);
};
