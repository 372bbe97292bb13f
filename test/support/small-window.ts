/** Counts as a tokenizer would: four bytes of English, or one Chinese character. */
export function tokensIn({ raw }) {
  const chinese = raw.match(/[\u4e00-\u9fff]/g)?.length ?? 0;
  return Math.ceil((raw.length - chinese) / 4 + chinese);
}

/**
 * A script for a server whose window is `window` tokens: it refuses more as
 * llama.cpp does, and answers requests for a summary. `next(request, index)`
 * gives the other steps.
 */
export function smallWindow(window, next) {
  let index = 0;
  const script = (request) => {
    const input = tokensIn(request);
    if (input > window) {
      script.overflows++;
      const error = {
        message: 'the request exceeds the available context size',
        n_ctx: window,
      };
      return { status: 400, body: { error } };
    }
    const isSummary = request.tools.length === 0;
    if (isSummary) script.summaries.push(request.messages[0].text);
    const step = isSummary
      ? `SUMMARY ${script.summaries.length}`
      : next(request, index++);
    return {
      ...(typeof step === 'string' ? { text: step } : step),
      usage: { input, output: 20 },
    };
  };
  return Object.assign(script, { overflows: 0, summaries: [] });
}

/** Numbered lines of about `chars` characters in all. */
export function prose(chars, tag = 'line') {
  return Array.from({ length: Math.ceil(chars / 40) }, (_, n) =>
    `${tag} ${n} of some ordinary text`.padEnd(39, ' .'),
  ).join('\n');
}
