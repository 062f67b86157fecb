// Written by `recollate connect opencode`, which replaces it. `--undo` removes it.
import { execFile } from "node:child_process";

const PYTHON = $python;
const START = $start;
const COMPACT = $compact;

// A failure yields no text: the session goes on without the index.
const run = (args, cwd) =>
  new Promise((resolve) => {
    const options = { timeout: $timeout, windowsHide: true };
    const child = execFile(PYTHON, args, options, (_, output) => resolve(output));
    child.stdin.on("error", () => {}).end(JSON.stringify({ cwd }));
  })
    .then((output) => JSON.parse(output).additionalContext)
    .catch(() => "");

// Once a session: a system prompt that changed with every turn could not be cached.
const sessionsIn = (directory) => {
  const indexes = new Map();
  return {
    index: (id) => {
      if (id && !indexes.has(id)) indexes.set(id, run(START, directory));
      return indexes.get(id);
    },
    compact: async ({ sessionID }) => {
      await run(COMPACT, directory);
      indexes.delete(sessionID);
    },
  };
};

// OpenCode 1 calls `server`, and OpenCode 2 `setup`.
export default {
  id: "recollate",

  server: async ({ directory }) => {
    const sessions = sessionsIn(directory);
    return {
      "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
        const index = await sessions.index(sessionID);
        // Joined to the last part, since some models take only one system message.
        if (index) system.push([system.pop(), index].filter(Boolean).join("\n\n"));
      },
      "experimental.session.compacting": sessions.compact,
    };
  },

  setup: async ({ location, session }) => {
    const sessions = sessionsIn(location.directory);
    await session.hook("context", async ({ sessionID, system }) => {
      const text = await sessions.index(sessionID);
      if (text) system.push({ type: "text", text });
    });
    await session.hook("compaction", sessions.compact);
  },
};
