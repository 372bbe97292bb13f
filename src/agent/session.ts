export declare class Session {
  readonly id: string;
  /** The working folder. */
  readonly cwd: string;
  /** Where long output is stored whole. May not exist yet. Always readable. */
  readonly outputDir: string;
  /** Characters a result may have before the pipeline spills it. */
  readonly resultLimit: number;
}
