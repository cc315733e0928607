/** Runs jobs in the order given, each after the one before has ended, even in failure. */
export class OneAtATime {
  #last: Promise<unknown> = Promise.resolve();

  /** Resolves once the jobs given so far have ended. */
  get idle(): Promise<unknown> {
    return this.#last;
  }

  run<Result>(job: () => Promise<Result>): Promise<Result> {
    const result = this.#last.then(job);
    this.#last = result.catch(() => undefined);
    return result;
  }
}
