// Checks the built server with the protocol's own clients and tools.
// .ci/run puts this file beside the binary and the npm packages.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";

import * as v2 from "@modelcontextprotocol/client";
import * as v2stdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { UriTemplate } from "@modelcontextprotocol/sdk/shared/uriTemplate.js";

const command = join(import.meta.dirname, "todo-context");
const home = mkdtempSync(join(tmpdir(), "todo-context-"));
const env = { HOME: home, PATH: process.env.PATH };

const server = spawn(command, ["serve", "--port", "0"], { env, cwd: home, stdio: ["ignore", "inherit", "pipe"] });
after(() => {
  server.kill();
  rmSync(home, { recursive: true });
});
let base;
for await (const line of createInterface(server.stderr)) {
  if ((base = line.match(/(http:\S+)\/mcp/)?.[1])) break;
}
assert.ok(base, "the server did not start");

// run returns what an npm package's program printed, which must exit 0.
function run(script, ...args) {
  return new Promise((resolve, reject) =>
    execFile(process.execPath, [join(import.meta.dirname, "node_modules", script), ...args], { env, cwd: home }, (error, stdout, stderr) =>
      error ? reject(new Error(error.message + stdout)) : resolve({ stdout, stderr })));
}

const v1 = { Client, SSEClientTransport, StdioClientTransport, StreamableHTTPClientTransport };
const transports = {
  stdio: (sdk) => new sdk.StdioClientTransport({ command, args: ["stdio"], env, cwd: home }),
  http: (sdk) => new sdk.StreamableHTTPClientTransport(new URL("/mcp", base)),
  sse: (sdk) => new sdk.SSEClientTransport(new URL("/sse", base)),
};
const clients = [
  { name: "sdk 1", sdk: v1, over: ["stdio", "http", "sse"] },
  { name: "client 2", sdk: { ...v2, ...v2stdio }, over: ["stdio", "http", "sse"] },
  // The newest protocol has no SSE transport.
  { name: "client 2 at 2026-07-28", sdk: { ...v2, ...v2stdio }, over: ["stdio", "http"], pin: "2026-07-28" },
];

for (const { name, sdk, over, pin } of clients) {
  for (const transport of over) {
    test(`${name} does the main job over ${transport}`, async (t) => {
      const client = new sdk.Client({ name: "outside", version: "1" }, pin && { versionNegotiation: { mode: { pin } } });
      t.after(() => client.close());
      await client.connect(transports[transport](sdk));
      if (pin) assert.equal(client.getNegotiatedProtocolVersion(), pin);
      assert.match(client.getInstructions(), /get_project_summary/);
      assert.equal((await client.listTools()).tools.length, 7);

      const project_name = `Ana's app (${name}, ${transport})`;
      const call = async (tool, args) => {
        const result = await client.callTool({ name: tool, arguments: { project_name, ...args } });
        assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
        assert.equal(Boolean(result.isError), "error" in result.structuredContent);
        return result.structuredContent;
      };
      const title = "Check that 1 < 2 & 日本語";
      const { todo } = await call("create_todo", { title, priority: "high" });
      await call("append_context_note", { note: "Chose SQLite" });
      const summary = await call("get_project_summary");
      assert.deepEqual([summary.open_todos[0].title, summary.recent_notes[0].note], [title, "Chose SQLite"]);

      const { resourceTemplates } = await client.listResourceTemplates();
      const uri = new UriTemplate(resourceTemplates.find((r) => r.name === "summary").uriTemplate).expand({ name: project_name });
      assert.deepEqual(JSON.parse((await client.readResource({ uri })).contents[0].text), summary);
      const prompt = await client.getPrompt({ name: "resume", arguments: { project_name } });
      assert.match(prompt.messages[0].content.text, /Chose SQLite/);

      assert.equal((await call("complete_todo", { todo_id: todo.id })).todo.done, true);
      assert.equal((await call("delete_todo", { todo_id: todo.id })).deleted.title, title);
      assert.equal((await call("delete_todo", { todo_id: todo.id })).error.code, "todo_not_found");
      assert.equal((await call("list_todos")).total, 0);
    });
  }
}

// The other scenarios call tools that only the suite's own fixture server has.
const scenarios = [
  ["conformance-2025", [], ["server-initialize", "ping", "tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"]],
  ["conformance-2026", ["--spec-version", "2026-07-28"], [
    "tools-list", "caching", "http-header-validation", "dns-rebinding-protection", "server-sse-multiple-streams", "sep-2164-resource-not-found",
  ]],
];
for (const [suite, flags, names] of scenarios) {
  for (const name of names) {
    test(`${suite}: ${name}`, async () => {
      const { stdout } = await run(`${suite}/dist/index.js`, "server", "--url", `${base}/mcp`, "--scenario", name, ...flags);
      assert.match(stdout, /Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/); // a warning or a skip would exit 0
    });
  }
}

test("the Inspector finds no fault in any tool's schema", async () => {
  const { stdout, stderr } = await run(".bin/mcp-inspector", "--cli", command, "stdio",
    "-e", "TODO_CONTEXT_WORKFLOW=true", "--method", "tools/list", "--strict");
  assert.equal(JSON.parse(stdout).tools.length, 10);
  assert.equal(stderr, ""); // warnings go there, and would exit 0
});
