// Saving charts as SVG, and tables as CSV and Markdown.

function save(title, extension, type, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  const name = title.toLowerCase().replaceAll("^", "-hat-").replace(/[^a-z0-9]+/g, "-").replace(/-$/, "");
  element("a", { href, download: `${name}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function csvField(value) {
  if (typeof value !== "string") return value ?? "";
  // A spreadsheet would run text that starts like a formula.
  const text = /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}

function saveCsv(title, rows) {
  // Excel needs the byte order mark to read UTF-8.
  save(title, "csv", "text/csv", `\ufeff${rows.map((row) => `${row.map(csvField).join(",")}\r\n`).join("")}`);
}

const cellsOf = (block, read) => [...block.querySelectorAll("tr")].map((row) => [...row.cells].map(read));

const exporters = {
  CSV(title, block) {
    const ranges = new Set([...block.querySelectorAll("[data-low]")].map((cell) => cell.cellIndex));
    const read = (cell, end) => {
      if (end && cell.tagName === "TH") return `${cell.textContent}, ${end}`;
      const exact = cell.dataset[end] ?? cell.dataset.value;
      return exact ? Number(exact) : cell.textContent === "-" ? null : cell.textContent;
    };
    const fields = (cell) => (ranges.has(cell.cellIndex) ? [read(cell, "low"), read(cell, "high")] : [read(cell)]);
    saveCsv(title, cellsOf(block, fields).map((row) => row.flat()));
  },
  Markdown(title, block) {
    const escaped = (cell) => cell.textContent.replace(/[\\`*_[\]<>|&~$]/g, "\\$&").replace(/\s+/g, " ");
    const rows = cellsOf(block, escaped);
    rows.splice(1, 0, cellsOf(block, (cell) => (cell.classList.contains("text") ? "---" : "---:"))[0]);
    save(title, "md", "text/markdown", rows.map((row) => `| ${row.join(" | ")} |\n`).join(""));
  },
  SVG(title, block) {
    const chart = block.querySelector("svg").cloneNode(true);
    for (const link of chart.querySelectorAll("a")) link.removeAttribute("href");
    save(title, "svg", "image/svg+xml", new XMLSerializer().serializeToString(chart));
  },
};

document.addEventListener("click", ({ target }) => {
  const format = target.dataset?.export;
  if (!format) return;
  const block = target.closest(".block");
  const place = block.closest("#board") ? AXES.map((axis) => view.get(axis)) : [];
  exporters[format]([...place, block.querySelector("h3").textContent].join(" "), block);
});
