function plugin(pi) {
  const tell = (ctx, text) => (ctx.hasUI ? ctx.ui.notify(text, "warning") : console.error(text));
  const send = (content, display, options) => pi.sendMessage({ customType: "failproofai", content, display }, options);
  const adviseNextTurn = (reply) => reply.context && send(reply.context, false, { deliverAs: "nextTurn" });

  function call(word, event, ctx, options) {
    const sessions = ctx.sessionManager;
    const where = { cwd: ctx.cwd, sessionId: sessions.getSessionId(), sessionFile: sessions.getSessionFile() };
    return callHook(word, { ...event, ctx: where, can_ask: ctx.hasUI }, (text) => tell(ctx, text), options);
  }

  // Why a call must not run, if it must not.
  async function objection(word, event, ctx) {
    const reply = await call(word, event, ctx, { isTool: true });
    if (reply.decision === "ask" && (await ctx.ui.confirm("Allow this call?", reply.reason))) return undefined;
    return reply.decision && reply.reason;
  }

  pi.on("session_start", async (event, ctx) => {
    adviseNextTurn(await call("session_start", event, ctx));
  });

  pi.on("input", async ({ images, ...event }, ctx) => {
    const reply = await call("input", event, ctx);
    adviseNextTurn(reply);
    if (!reply.decision) return undefined;
    tell(ctx, reply.reason); // Pi drops the prompt without a word
    return { action: "handled" };
  });

  pi.on("tool_call", async (event, ctx) => {
    const reason = await objection("tool_call", event, ctx);
    return reason ? { block: true, reason } : undefined;
  });

  pi.on("user_bash", async (event, ctx) => {
    const output = await objection("user_bash", event, ctx);
    return output ? { result: { output, exitCode: 1, cancelled: false, truncated: false } } : undefined;
  });

  pi.on("tool_result", async (event, ctx) => {
    const { content, details, structuredContent } = event;
    const reply = await call("tool_result", event, ctx, { isTool: true });
    return changedResult({ content, details, structuredContent }, reply);
  });

  pi.on("turn_end", async ({ message, outcome }, ctx) => {
    if (message?.stopReason !== "stop") return;
    const reply = await call("turn_end", { message, outcome }, ctx);
    if (reply.decision) send(reply.reason, true, { deliverAs: "followUp", triggerTurn: true });
  });

  pi.on("session_shutdown", async (event, ctx) => {
    await call("session_shutdown", event, ctx);
  });
}

export default plugin;
