// Plays a harness to its installed shim: node players.mjs HARNESS SHIM, with the steps as JSON on stdin.
// Each step gives what the harness would go on with, in terms that are the same for all of them.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [harness, shim] = process.argv.slice(2);
const source = readFileSync(shim, "utf8").replace("import.meta.url", JSON.stringify(pathToFileURL(shim)));
const plugin = (await import(`data:text/javascript,${encodeURIComponent(source)}`)).default;
const cwd = process.cwd();
const told = [];
const handlers = {};
const on = (word, handler) => (handlers[word] = handler);
const content = (text) => [{ type: "text", text }];

const players = {
  pi() {
    const sent = [];
    plugin({ on, sendMessage: (message, { deliverAs }) => sent.push({ [deliverAs]: message.content }) });
    const sessionManager = { getSessionId: () => "s1", getSessionFile() {} };
    const ctx = { cwd, sessionManager, hasUI: true, ui: { notify: (text) => told.push(text), confirm: () => false } };
    return {
      async call(command) {
        let asked;
        const ui = { ...ctx.ui, confirm: (_, question) => (asked = question) };
        const answer = await handlers.tool_call({ toolName: "bash", input: { command } }, { ...ctx, ui });
        return { asked, blocked: answer?.block && answer.reason };
      },
      async result(text) {
        const result = { content: content(text), details: { text }, structuredContent: text };
        const changed = await handlers.tool_result({ toolName: "bash", input: { command: "ls" }, ...result }, ctx);
        return { seen: JSON.stringify(changed ? { details: result.details, ...changed } : result) };
      },
      async prompt(text) {
        const answer = await handlers.input({ text }, ctx);
        return { blocked: answer?.action === "handled" && told.pop(), advice: sent.pop()?.nextTurn };
      },
      async stop() {
        await handlers.turn_end({ message: { stopReason: "stop" } }, ctx);
        return { blocked: sent.pop()?.followUp };
      },
    };
  },

  async opencode() {
    const sent = [];
    const client = {
      tui: { showToast: async ({ body }) => told.push(body.message) },
      session: { prompt: async ({ body }) => sent.push(body.parts[0].text) },
    };
    const hooks = await plugin({ client, directory: cwd });
    const input = { tool: "bash", sessionID: "s1", args: { command: "ls" } };
    const thrown = (promise) => promise.then(() => undefined, (error) => error.message);
    const emit = (type, info) => hooks.event({ event: { type, properties: { sessionID: "s1", info } } });
    return {
      call: async (command) => ({ blocked: await thrown(hooks["tool.execute.before"](input, { args: { command } })) }),
      async result(text) {
        const output = { output: text, metadata: { output: text } };
        return { seen: (await thrown(hooks["tool.execute.after"](input, output))) ?? JSON.stringify(output) };
      },
      async failure(error) {
        const parts = [{ ...input, id: error, state: { status: "error", input: input.args, error } }];
        await hooks["experimental.chat.messages.transform"]({}, { messages: [{ parts }] });
        return { seen: parts[0].state.error };
      },
      async prompt(text) {
        const output = { message: { id: "m" }, parts: [{ id: "p", type: "text", text }] };
        const failed = await thrown(hooks["chat.message"](input, output));
        return { blocked: failed && told.pop(), advice: output.parts[1]?.text };
      },
      async stop(finish) {
        await emit("message.updated", { role: "assistant", sessionID: "s1", finish });
        await emit("session.idle");
        await emit("session.idle");
        await hooks.dispose();
        return { blocked: sent.splice(0).join("again") };
      },
    };
  },

  openclaw() {
    const logger = { warn: (text) => told.push(text) };
    plugin.register({ on, logger, registerAgentToolResultMiddleware: (handler) => on("result", handler) });
    const ctx = { sessionId: "s1", sessionKey: "main", runId: 0 };
    return {
      async call(command) {
        const answer = await handlers.before_tool_call({ toolName: "exec", params: { command } }, ctx);
        return { asked: answer?.requireApproval?.description, blocked: answer?.block && answer.blockReason };
      },
      async result(text) {
        const result = { content: content(text), details: { aggregated: text } };
        const changed = await handlers.result({ toolName: "exec", args: { command: "ls" }, cwd, result }, ctx);
        return { seen: JSON.stringify(changed?.result ?? result) };
      },
      async prompt(prompt) {
        const turn = { ...ctx, runId: ++ctx.runId, workspaceDir: cwd };
        const advice = (await handlers.before_prompt_build({ prompt }, turn))?.appendContext;
        const answer = await handlers.before_agent_run({ prompt }, turn);
        return { advice, blocked: answer.outcome !== "pass" && answer.message };
      },
      async stop() {
        const answer = await handlers.before_agent_finalize({ cwd }, ctx);
        return { blocked: answer?.action === "revise" && answer.reason };
      },
    };
  },
};

const player = await players[harness]();
const results = [];
for (const [step, value] of JSON.parse(readFileSync(0, "utf8"))) {
  results.push({ ...(await player[step](value)), told: told.splice(0).join() });
}
console.log(JSON.stringify(results));
