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

export const Recollate = async ({ directory }) => {
  // Once a session: a system prompt that changed with every turn could not be cached.
  const indexes = new Map();
  return {
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID) return;
      if (!indexes.has(sessionID)) indexes.set(sessionID, run(START, directory));
      const index = await indexes.get(sessionID);
      // Joined to the last part, since some models take only one system message.
      if (index) system.push([system.pop(), index].filter(Boolean).join("\n\n"));
    },
    "experimental.session.compacting": async ({ sessionID }) => {
      await run(COMPACT, directory);
      indexes.delete(sessionID);
    },
  };
};
