import type { Session } from '../../agent/session.ts';
import type { Library } from './library.ts';
import { describedLines, namesLine } from './prompt.ts';
import type { Skill } from './skill.ts';

/** What one session's model has been told of skills, and its user of broken ones. */
export class SkillBriefing {
  /** Descriptions by name, once the system prompt is made. */
  private told?: Map<string, string>;
  private readonly warned = new Set<string>();

  constructor(
    private readonly library: Library,
    private readonly session: Session,
  ) {}

  /** For the start of the system prompt. Opens no shipped skill. */
  shipped(): string {
    return namesLine(this.library.shipped().map(({ name }) => name));
  }

  /** For the rest of the system prompt. */
  async opening(): Promise<string> {
    const own = await this.loadOwn();
    this.told = new Map();
    const lines = this.tell(own);
    return lines && `The user's skills:\n${lines}`;
  }

  /** The system prompt is fixed, so later skills are told of in a note. */
  async news(): Promise<string> {
    if (!this.told) return '';
    const lines = this.tell(await this.loadOwn());
    return lines && `[New or changed skills:\n${lines}]`;
  }

  private tell(skills: Skill[]): string {
    const fresh = skills.filter(
      ({ name, description, forModel }) =>
        forModel && this.told?.get(name) !== description,
    );
    for (const { name, description } of fresh)
      this.told?.set(name, description);
    return describedLines(fresh, this.session.model.contextWindow);
  }

  private async loadOwn(): Promise<Skill[]> {
    const { skills, broken } = await this.library.load(this.library.own());
    for (const { problem } of broken) {
      if (!this.warned.has(problem)) this.session.notify('warning', problem);
      this.warned.add(problem);
    }
    return skills;
  }
}
