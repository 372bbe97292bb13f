/**
 * A script for a whole team. `lead` is its steps in order; `member(name, step,
 * request)` plays the members, each of which counts its own steps.
 */
export function teamScript(lead, member) {
  const steps = {};
  return (request) => {
    const name = /You are (member\d)/.exec(request.raw)?.[1] ?? 'lead';
    const step = steps[name] ?? 0;
    steps[name] = step + 1;
    return name === 'lead' ? lead[step] : member(name, step, request);
  };
}
