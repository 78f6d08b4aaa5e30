// Runs `setup --write` for the real clients, and asks each client what it loaded.
// Every client runs with a temporary home directory, no credentials and no network.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

const modules = join(import.meta.dirname, "node_modules");
const claude = join(modules, `@anthropic-ai/claude-code-linux-${process.arch}/claude`);
const codex = join(modules, "@openai/codex/bin/codex.js");
const gemini = join(modules, "@google/gemini-cli/bundle/gemini.js");
const opencode = join(modules, `opencode-linux-${process.arch}/bin/opencode`);
// The PID namespace ends a client's descendants with it.
const unshareArgs = ["--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"];
const timeout = 90_000;

// createEnvironment returns a home directory with a repository that has one todo.
function createEnvironment(t, homeVariables = {}) {
  const home = mkdtempSync(join(tmpdir(), "todo-context-"));
  const cwd = join(home, "app");
  const env = {
    HOME: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, TERM: "xterm",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", GEMINI_CLI_TRUST_WORKSPACE: "true",
    OPENCODE_DISABLE_AUTOUPDATE: "1", OPENCODE_DISABLE_MODELS_FETCH: "1",
  };
  for (const [name, path] of Object.entries(homeVariables)) env[name] = join(home, path);
  const options = { cwd, env, timeout, killSignal: "SIGKILL", encoding: "utf8" };
  const children = [];
  t.after(async () => {
    await Promise.all(children.map((child) => child.kill("SIGKILL") && once(child, "close")));
    rmSync(home, { recursive: true, maxRetries: 5 });
  });

  const binary = join(home, "it's installed", "todo-context"); // a path that a hook must quote
  mkdirSync(dirname(binary));
  copyFileSync(join(import.meta.dirname, "todo-context"), binary);
  execFileSync("git", ["init", "-q", cwd], { env });
  const environment = {
    home, cwd, env, binary,
    runTodoContext: (...args) => execFileSync(binary, args, { ...options, stdio: "pipe" }),
    runClient(...command) {
      const { stdout, stderr } = spawnSync("unshare", [...unshareArgs, ...command], options);
      return stdout + stderr;
    },
    startClient(...command) {
      children.push(spawn("unshare", [...unshareArgs, ...command], { ...options, stdio: ["pipe", "pipe", "ignore"] }));
      return children.at(-1);
    },
    writeFile(path, text) {
      mkdirSync(dirname(join(home, path)), { recursive: true });
      writeFileSync(join(home, path), text);
    },
  };
  environment.runTodoContext("add", "Resume here");
  return environment;
}

// Without a login, Claude Code starts servers and runs hooks before it fails.
function startClaudeSession({ runClient }) {
  const output = runClient(claude, "-p", "Hello", "--output-format", "stream-json", "--verbose");
  const events = output.split("\n").filter((line) => line.startsWith("{")).map((line) => JSON.parse(line));
  const session = events.find((event) => event.subtype === "init");
  assert.ok(session, output);
  return {
    servers: session.mcp_servers.map((server) => `${server.name} ${server.status}`),
    hooks: events.filter((event) => event.subtype === "hook_response").map((event) => event.stdout.includes("Resume here")),
    hasSkill: session.skills.some((skill) => skill.includes("todo-context")),
  };
}

test("Claude Code connects, runs the hook and loads the skill", (t) => {
  const environment = createEnvironment(t, { CLAUDE_CONFIG_DIR: "claude" });
  const { runTodoContext, runClient, writeFile, cwd, home } = environment;
  writeFile("claude/.claude.json", JSON.stringify({ projects: { [cwd]: { hasTrustDialogAccepted: true } } }));
  runTodoContext("setup", "claude-code", "--write", "--workflow");
  assert.match(runClient(claude, "plugin", "validate", join(home, "claude/skills/todo-context")), /Validation passed/);
  assert.match(runClient(claude, "mcp", "list"), /todo-context.*Connected/);
  assert.deepEqual(startClaudeSession(environment), { servers: ["plugin:todo-context:todo-context connected"], hooks: [true], hasSkill: true });

  runTodoContext("setup", "claude-code", "--remove");
  assert.deepEqual(startClaudeSession(environment), { servers: [], hooks: [], hasSkill: false });
});

test("Claude Code has one server and one hook after a manual setup is upgraded", (t) => {
  const environment = createEnvironment(t);
  const { runTodoContext, runClient, writeFile } = environment;
  runClient(claude, "mcp", "add", "--scope", "user", "todo-context", "--", "/old/todo-context", "stdio", "--read-only");
  const hooks = [{ type: "command", command: "/old/todo-context summary --read-only" }];
  writeFile(".claude/settings.json", JSON.stringify({ hooks: { SessionStart: [{ matcher: "startup|resume|clear|compact", hooks }] } }));
  assert.match(runTodoContext("setup", "claude-code", "--write"), /--read-only/);
  assert.deepEqual(startClaudeSession(environment), { servers: ["todo-context connected"], hooks: [true], hasSkill: false });
});

async function connectCodex({ startClient }) {
  const child = startClient(codex, "app-server");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const readUntil = async (isExpected) => {
    for (;;) {
      const message = JSON.parse((await lines.next()).value);
      if (isExpected(message)) return message;
    }
  };
  const sendRequest = async (method, params = {}) => {
    child.stdin.write(JSON.stringify({ id: method, method, params }) + "\n");
    const { result, error } = await readUntil((message) => message.id === method);
    assert.ifError(error);
    return result;
  };
  await sendRequest("initialize", { clientInfo: { name: "clients", version: "1" } });
  child.stdin.write('{"method":"initialized"}\n');
  const { data: servers } = await sendRequest("mcpServerStatus/list");
  const { data: [{ hooks }] } = await sendRequest("hooks/list");
  const { data: [{ skills }] } = await sendRequest("skills/list");
  return { sendRequest, readUntil, loaded: { servers, hooks, hasSkill: skills.some((skill) => skill.name === "todo-context") } };
}

test("Codex connects, runs the hook and loads the skill", async (t) => {
  const environment = createEnvironment(t, { CODEX_HOME: "codex" });
  const { runTodoContext, writeFile, cwd } = environment;
  writeFile("codex/config.toml", '[mcp_servers.todo-context]\nurl = "http://localhost:8000/mcp"\ndisabled_tools = ["delete_todo"]\n');
  runTodoContext("setup", "codex", "--write", "--workflow");
  const { sendRequest, readUntil, loaded: { servers, hooks, hasSkill } } = await connectCodex(environment);
  assert.deepEqual(servers.map(({ name, tools }) => [name, "claim_todo" in tools, "delete_todo" in tools]), [["todo-context", true, false]]);
  assert.deepEqual([hooks.map((hook) => hook.eventName), hasSkill], [["sessionStart"], true]);

  // Records trust in the hook as /hooks does. A turn then runs it, before the request to the model fails.
  const trust = { [hooks[0].key]: { trusted_hash: hooks[0].currentHash } };
  await sendRequest("config/value/write", { keyPath: "hooks.state", value: trust, mergeStrategy: "upsert" });
  const { thread } = await sendRequest("thread/start", { cwd });
  const toolResult = await sendRequest("mcpServer/tool/call", { threadId: thread.id, server: "todo-context", tool: "get_project_summary", arguments: {} });
  assert.equal(toolResult.structuredContent.open_todos[0].title, "Resume here"); // the server inferred the project
  await sendRequest("turn/start", { threadId: thread.id, input: [{ type: "text", text: "Hello" }] });
  const { params: { run } } = await readUntil((message) => message.method === "hook/completed");
  assert.match(run.entries[0].text, /Resume here/);

  runTodoContext("setup", "codex", "--remove");
  assert.deepEqual((await connectCodex(environment)).loaded, { servers: [], hooks: [], hasSkill: false });
});

test("Gemini CLI connects, runs the hook and loads the skill", async (t) => {
  const { runTodoContext, runClient, startClient, writeFile, env } =
    createEnvironment(t, { GEMINI_CLI_HOME: "gemini", GEMINI_DEBUG_LOG_FILE: "debug.log" });
  writeFile("gemini/.gemini/settings.json", '{\n  // A comment\n  "privacy": { "usageStatisticsEnabled": false }\n}\n');
  runTodoContext("setup", "gemini", "--write", "--workflow");
  assert.match(runClient(gemini, "mcp", "list"), /todo-context.*Connected/);
  assert.match(runClient(gemini, "skills", "list"), /todo-context \[Enabled\]/);

  // Only an interactive session runs hooks before login, and `script` gives it a terminal.
  const session = startClient("script", "-qec", `'${gemini}' --debug`, "/dev/null");
  session.stdout.resume();
  const readLog = () => (existsSync(env.GEMINI_DEBUG_LOG_FILE) ? readFileSync(env.GEMINI_DEBUG_LOG_FILE, "utf8") : "");
  while (!readLog().includes("Hook execution for SessionStart") && session.exitCode === null && !session.killed) await setTimeout(200);
  assert.match(readLog(), /Hook execution for SessionStart: 1 hooks executed successfully/);

  runTodoContext("setup", "gemini", "--remove");
  assert.match(runClient(gemini, "mcp", "list"), /No MCP servers/);
});

test("OpenCode connects and loads the skill", (t) => {
  const { runTodoContext, runClient, writeFile } = createEnvironment(t);
  writeFile(".config/opencode/opencode.jsonc", '{\n  "autoupdate": false, // A comment\n}\n');
  runTodoContext("setup", "opencode", "--write", "--workflow");
  assert.match(runClient(opencode, "mcp", "list"), /✓ todo-context.*connected/);
  assert.match(runClient(opencode, "debug", "skill"), /"name": "todo-context"/);

  runTodoContext("setup", "opencode", "--remove");
  assert.match(runClient(opencode, "mcp", "list"), /No MCP servers/);
});
