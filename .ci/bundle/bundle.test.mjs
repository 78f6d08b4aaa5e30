// Checks the .mcpb bundles in $DIST_DIRECTORY with the format's own tool and library.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";

const dist = process.env.DIST_DIRECTORY;
const bundles = readdirSync(dist).filter((name) => name.endsWith(".mcpb"));
const mcpb = join(import.meta.dirname, "node_modules/@anthropic-ai/mcpb/dist/cli/cli.js");

function unpackBundle(t, bundle) {
  const home = mkdtempSync(join(tmpdir(), "todo-context-"));
  t.after(() => rmSync(home, { recursive: true }));
  const extensionPath = join(home, "Claude Extensions");
  execFileSync(process.execPath, [mcpb, "unpack", join(dist, bundle), extensionPath]);
  return { home, extensionPath, manifest: JSON.parse(readFileSync(join(extensionPath, "manifest.json"))) };
}

// sendRequests starts the server as Claude Desktop does: in /, with few variables.
function sendRequests({ command, args, env }, home, requests) {
  const clientInfo = { name: "bundle", version: "1" };
  const messages = [
    { id: "initialize", method: "initialize", params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo } },
    { method: "notifications/initialized" },
    ...requests.map((request, id) => ({ id, ...request })),
  ];
  const input = messages.map((message) => JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n").join("");
  const output = execFileSync(command, args, { cwd: "/", env: { HOME: home, PATH: "/usr/bin:/bin", ...env }, input, encoding: "utf8" });
  const replies = output.trim().split("\n").map((line) => JSON.parse(line));
  return requests.map((_, id) => replies.find((reply) => reply.id === id).result);
}

for (const bundle of bundles) {
  test(`${bundle} is valid`, (t) => {
    const { extensionPath, manifest } = unpackBundle(t, bundle);
    execFileSync(process.execPath, [mcpb, "validate", join(extensionPath, "manifest.json")]);
    assert.match(manifest.version, /^\d+\.\d+\.\d+/);
    assert.deepEqual(readdirSync(extensionPath).sort(), ["LICENSE", "THIRD-PARTY-LICENSES", "manifest.json", manifest.server.entry_point]);
  });
}

for (const [name, getUserConfig, storePath, hasWorkflow] of [
  ["default settings", () => ({}), ".todo-context/data.json", false],
  ["a cleared store directory", () => ({ store_directory: "" }), ".todo-context/data.json", false],
  ["a store directory", (home) => ({ store_directory: join(home, "My notes") }), "My notes/data.json", false],
  ["the workflow", () => ({ workflow: true }), ".todo-context/data.json", true],
]) {
  test(`the Linux bundle stores and resumes a project with ${name}`, async (t) => {
    const { home, extensionPath, manifest } = unpackBundle(t, bundles.find((bundle) => bundle.includes("_linux_")));
    chmodSync(join(extensionPath, manifest.server.entry_point), 0o644); // as extraction on macOS may leave it
    mkdirSync(join(home, "My notes"));
    const config = await getMcpConfigForManifest({
      manifest, extensionPath, systemDirs: { HOME: home }, userConfig: getUserConfig(home), pathSeparator: "/",
    });
    const buildCall = (tool, args) => ({ method: "tools/call", params: { name: tool, arguments: { project_name: "app", ...args } } });
    sendRequests(config, home, [buildCall("create_todo", { title: "Ship it" }), buildCall("append_context_note", { note: "Chose SQLite" })]);

    const [{ tools }, { structuredContent: summary }] = sendRequests(config, home, [{ method: "tools/list" }, buildCall("get_project_summary")]);
    assert.deepEqual([summary.open_todos[0].title, summary.recent_notes[0].note], ["Ship it", "Chose SQLite"]);
    assert.equal(tools.some((tool) => tool.name === "claim_todo"), hasWorkflow);
    assert.ok(existsSync(join(home, storePath)), `${storePath} does not exist`);
  });
}
