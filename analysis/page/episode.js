// One episode: its receipt and its transcript. ebench/report/attachments.py writes the pieces.

const pieces = new Map();

function receivePiece(name, base64) {
  pieces.set(name, base64);
}

/** The JSON values that a piece holds under one key. */
async function readPiece(name, key) {
  if (!pieces.has(name)) {
    const { folder } = data.pieces;
    await new Promise((onload, fail) => {
      const onerror = () => fail(new Error(`Cannot load ${folder}/${name}.js. Keep that folder beside this page.`));
      document.head.append(element("script", { src: `${encodeURIComponent(folder)}/${name}.js`, onload, onerror }));
    });
  }
  const packed = await fetch(`data:application/gzip;base64,${pieces.get(name)}`);
  const text = await new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).text();
  const start = `${key}\t`;
  return text.split("\n").filter((line) => line.startsWith(start)).map((line) => JSON.parse(line.slice(start.length)));
}

function receiptTable(lines) {
  const titles = ["Field", "Before", "Expected", "Actual"];
  const rowsOf = (line) => element("tbody", {},
    element("tr", {}, element("th", { colSpan: titles.length },
      styled("span", line.status === "ok" ? "badge good" : "badge bad", line.status),
      ` ${line.op} ${line.table} `, styled("span", "quiet", line.key))),
    line.fields.map((field) => styled("tr", field.differs ? "differs" : "",
      [field.name, field.before, field.expected, field.actual].map((text) => element("td", {}, text)))));
  const head = () => element("thead", {}, element("tr", {}, titles.map((title) => element("th", {}, title))));
  const [right, faults] = [true, false].map((ok) => lines.filter((line) => (line.status === "ok") === ok));
  return [
    faults.length > 0 && styled("table", "receipt", head(), faults.map(rowsOf)),
    right.length > 0 && element("details", { open: faults.length === 0 && right.length <= 5 },
      element("summary", {}, `${right.length} ${right.length === 1 ? "row is" : "rows are"} as expected`),
      styled("table", "receipt", head(), right.map(rowsOf))),
  ];
}

/** Code is shown as code, not as a JSON string. */
function codeIn(call) {
  try {
    return call.name === "exec_code" && String(JSON.parse(call.arguments).code ?? "");
  } catch {
    return false;
  }
}

function callView(call) {
  const code = codeIn(call);
  return element("details", { className: "call", open: call.status !== "ok" || Boolean(code) },
    element("summary", {},
      element("b", {}, call.name), " ",
      call.status !== "ok" && styled("span", "badge bad", call.status), !code && ` ${call.arguments}`),
    code && styled("pre", "code", code),
    call.inner?.length > 0 && element("details", {},
      element("summary", {}, `Calls made by the code: ${call.inner.length}`), call.inner.map(callView)),
    element("pre", {}, call.result));
}

function turnView(turn) {
  const cut = { length: "The reply was cut off.", context: "The history did not fit the context." }[turn.finish];
  const cue = { request: ": next request", conversation: ": a new conversation", done: ": last word" }[turn.cue] ?? "";
  return styled("div", `turn ${turn.speaker}`,
    element("h4", {}, `Turn ${turn.turn}, ${turn.speaker}${cue}`),
    turn.fault && styled("span", "badge bad", `Simulator fault (${turn.fault}): the scripted words were sent instead.`),
    turn.reasoning && element("details", {}, element("summary", {}, "Reasoning"), styled("p", "said", turn.reasoning)),
    turn.text && styled("p", "said", turn.text),
    turn.calls.map(callView),
    cut && styled("span", "badge bad", cut));
}

function episodeHeading(episode) {
  const task = taskOf(episode);
  const value = (name) => valueOf(episode, name);
  const marks = `${value("outcomes")}|${value("task_sets")}`.split("|");
  const facts = {
    Model: `${labelOf(episode)}, ${value("mode")} mode, trial ${value("trial")}`,
    Policy: task.policy,
    User: task.played_by,
    Requests: value("requests"),
    "Near miss": value("near_miss"),
    Notes: marks.filter((mark) => !["", "passed", "failed", "completed by all", value("diagnosis")].includes(mark)).join(", "),
    Work: `turns: ${value("turns")}, calls: ${value("tool_calls")}, stop: ${value("stop")}, cost: ${costOf(episode)}`,
    Family: [task.family, ...task.messes, ...task.capabilities].join(", "),
    Hashes: `world ${task.world}, task ${task.task_hash}`,
  };
  return [
    element("h2", {}, task.task_id, " ", outcomeBadge(episode)),
    task.request && element("blockquote", {}, task.request),
    element("dl", {}, Object.entries(facts).filter(([, fact]) => fact)
      .flatMap(([name, fact]) => [element("dt", {}, name), element("dd", {}, fact)])),
  ];
}

async function openEpisode(episode) {
  const body = element("div", {}, episodeHeading(episode));
  find("#episode > div").replaceWith(body);
  find("#episode").showModal();
  if (!data.pieces) return;
  const status = body.appendChild(styled("p", "note", "Loading…"));
  try {
    const piece = data.pieces.receipts[Math.floor(episode / data.pieces.size)];
    const [places] = await readPiece(piece, episode);
    const [lines] = await readPiece(piece, `receipt ${places.receipt}`);
    status.before(element("div", { id: "receipt" }, element("h3", {}, "Receipt"), receiptTable(lines)));
    const turns = (await Promise.all(places.transcript.map((name) => readPiece(name, places.key)))).flat();
    turns.sort((one, other) => one.turn - other.turn);
    status.replaceWith(element("div", { id: "transcript" }, element("h3", {}, "Transcript"), turns.map(turnView)));
  } catch (error) {
    status.replaceWith(styled("p", "notice", error.message));
  }
}

find("#episode").addEventListener("click", ({ target }) => target.id === "episode" && target.close());
