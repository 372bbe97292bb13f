import { clausesOf, intentOf } from './index.ts';

const REVIEW =
  /^\W*(?:(?:please|now|can you|could you|do|give me|an?|quick|code|security)[\s-]+)*(?:review|audit|critique|assess|inspect|analy[sz]e|investigate|check|look (?:at|for|over)|find)\b|\b(?:you are|act as) an? [\w ]{0,30}reviewer\b|审查|评审|审阅|检查/i;
const PLAN =
  /^\W*(?:please )?plan\b|\b(?:an?|your) (?:\w+ )?plan\b|\bhow (?:should|would|could) (?:we|I|you)\b|计划|方案/i;

/**
 * Whether a prompt in plan mode is to be answered with a plan. A review or a
 * question wants its answer. With nobody there to approve a plan, so does a
 * review that goes on to ask for fixes.
 */
export function wantsPlan(prompt: string, attended: boolean): boolean {
  const clauses = clausesOf(prompt);
  if (clauses.some((one) => PLAN.test(one))) return true;
  const { change, question } = intentOf(prompt);
  if (clauses.some((one) => REVIEW.test(one))) return attended && change;
  return !question;
}
