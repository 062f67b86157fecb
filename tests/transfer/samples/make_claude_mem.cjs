// Writes claude-mem.db.gz. With a throw-away HOME: bun make_claude_mem.cjs FOLDER_OF_THE_PACKAGE
const { mkdtempSync, readFileSync, rmSync, writeFileSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join, resolve } = require("node:path");
const { gzipSync } = require("node:zlib");

const folder = mkdtempSync(join(tmpdir(), "claude-mem-"));
process.env.CLAUDE_MEM_DATA_DIR = folder;
const { SessionStore } = require(resolve(process.argv[2], "plugin/sqlite/SessionStore.js"));
const path = join(folder, "claude-mem.db");
const store = new SessionStore(path);

function observe(project, day, observation) {
  const session = store.createSDKSession(`session-${project}`, project, "Have a look around");
  store.updateMemorySessionId(session, `memory-${project}`);
  const empty = { subtitle: null, narrative: null, facts: [], concepts: [], files_read: [], files_modified: [] };
  store.storeObservation(`memory-${project}`, project, { ...empty, ...observation }, 1, 0, Date.UTC(2026, 3, day, 8));
}

observe("shop", 1, {
  type: "bugfix",
  title: "Checkout test: clock skew",
  subtitle: "The test compared two clocks",
  narrative: "The checkout test failed when the database ran ahead of the runner.",
  facts: ["Freeze time in the fixture", "Tolerance is 2 seconds"],
  concepts: ["gotcha", "problem-solution"],
  files_read: ["src/checkout.py"],
  files_modified: ["tests/test_checkout.py"],
});
observe("shop", 2, { type: "discovery", title: "Checkout test: clock skew", narrative: "Only the ARM runners drift." });
observe("shop", 3, { type: "sensitive", title: "Who is leaving", narrative: "A supplier will end its contract." });
observe("atlas", 4, { type: "decision", title: "Tiles stay vector", facts: ["Raster tiles tripled the bill"] });
store.storeSummary("memory-shop", "shop", { request: "Mend the test", investigated: "", learned: "", completed: "Done", next_steps: "", notes: null });
store.db.run("PRAGMA wal_checkpoint(TRUNCATE)");
store.close();
writeFileSync(join(__dirname, "claude-mem.db.gz"), gzipSync(readFileSync(path), { level: 9 }));
rmSync(folder, { recursive: true });
