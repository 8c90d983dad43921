import assert from "node:assert";
import type Database from "better-sqlite3";
import { type Compilable, Kysely, SqliteDialect } from "kysely";
import type { Tables } from "./schema/index.ts";

interface Job {
  /** Does the work, and returns what to call once it is durable. */
  readonly work: () => () => void;
  readonly fail: (error: unknown) => void;
}

const MAX_CACHED_STATEMENTS = 500;

/**
 * Kysely builds and types the queries; they run synchronously, so nothing can come between a check and the
 * write that rests on it. Never call `execute` on a query.
 */
export class Store {
  readonly db: Kysely<Tables>;
  readonly sqlite: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();
  readonly #atomically: <T>(work: () => T) => T;
  readonly #onClose: () => void;
  #jobs: Job[] = [];
  /** Set while a job runs. */
  #followUps: (() => void)[] | undefined;

  constructor(sqlite: Database.Database, onClose: () => void) {
    this.sqlite = sqlite;
    this.db = new Kysely({ dialect: new SqliteDialect({ database: sqlite }) });
    this.#atomically = sqlite.transaction((work: () => unknown) => work()) as <T>(work: () => T) => T;
    this.#onClose = onClose;
  }

  all<Row>(query: Compilable<Row>): Row[] {
    const { sql, parameters } = query.compile();
    return this.statement(sql).all(parameters) as Row[];
  }

  get<Row>(query: Compilable<Row>): Row | undefined {
    const { sql, parameters } = query.compile();
    return this.statement(sql).get(parameters) as Row | undefined;
  }

  /** Writes, inside `commit`. */
  run(query: Compilable): { changes: number; id: number } {
    assert(this.#followUps, "A write must be made inside Store.commit.");
    const { sql, parameters } = query.compile();
    const { changes, lastInsertRowid } = this.statement(sql).run(parameters);
    return { changes, id: Number(lastInsertRowid) };
  }

  /** A prepared statement, for SQL that Kysely cannot say or that is too hot to build each time. */
  statement<Row = unknown>(sql: string): Database.Statement<unknown[], Row> {
    let statement = this.#statements.get(sql);
    if (!statement) {
      if (this.#statements.size >= MAX_CACHED_STATEMENTS) this.#statements.clear();
      // SQLite plans an ordered query anew whenever a bare parameter is bound. A unary plus stops that.
      statement = this.sqlite.prepare(sql.replaceAll(/([=<>]|\blimit) \?/gi, "$1 +?"));
      this.#statements.set(sql, statement);
    }
    return statement as Database.Statement<unknown[], Row>;
  }

  /**
   * Runs synchronous `work` atomically, and resolves once it is on disk. Jobs run in the order of the calls.
   * Those of one turn of the event loop share a single flush, and one that throws undoes only itself.
   */
  commit<T>(work: () => T): Promise<T> {
    return new Promise((resolve, reject) => {
      const job: Job = {
        work: () => {
          const result = work();
          return () => resolve(result);
        },
        fail: reject,
      };
      if (this.#jobs.push(job) === 1) setImmediate(() => this.#flush());
    });
  }

  /** Inside `commit`: calls `action` once the work is on disk, and not at all if it is undone. */
  afterCommit(action: () => void): void {
    assert(this.#followUps, "afterCommit must be called inside Store.commit.");
    this.#followUps.push(action);
  }

  close(): void {
    this.#flush();
    this.sqlite.close();
    this.#onClose();
  }

  #flush(): void {
    const jobs = this.#jobs;
    if (jobs.length === 0) return;
    this.#jobs = [];
    let followUps: (() => void)[];
    try {
      followUps = this.#atomically(() => jobs.flatMap((job) => this.#attempt(job)));
    } catch (error) {
      for (const job of jobs) job.fail(error);
      return;
    }
    for (const followUp of followUps) followUp();
  }

  #attempt(job: Job): (() => void)[] {
    const followUps: (() => void)[] = [];
    this.#followUps = followUps;
    try {
      const resolve = this.#atomically(job.work);
      return [...followUps, resolve];
    } catch (error) {
      // A full disk makes SQLite undo the whole transaction, with the jobs before this one.
      if (!this.sqlite.inTransaction) throw error;
      return [() => job.fail(error)];
    } finally {
      this.#followUps = undefined;
    }
  }
}
