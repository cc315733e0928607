export interface Figure {
  /** Ends in its unit, as in "snapshot, ms". */
  name: string;
  value: number;
  /** The target. A figure without one only explains the others. */
  atMost?: number;
}

/** Measures one topic. It throws if the work was not really done. `scratch` is an empty folder, removed afterwards. */
export type Suite = (scratch: string) => Promise<Figure[]>;
