// A workload makes a server work, and says what happened. It knows nothing of memory.
import type { AbortKind, Traffic } from '../../types';
import type { RunningServer } from '../running-server.js';

export interface Workload {
  /** It cannot choose how many requests are made. */
  readonly isExternal?: boolean;
  /**
   * Makes at least `count` requests or runs, and resolves to how many, once the server is done with
   * them.
   */
  send(count: number): Promise<number>;
  /** Called once, after the last batch. */
  finish(): Promise<
    Omit<Traffic, 'received' | 'endedEarly' | 'endedInAnswer'> & { notes?: string[] }
  >;
  /** Ends at once whatever it has started. */
  close(): void;
}

export interface Route {
  method: string;
  /** May have {{i}} in it, as may the headers and the body. */
  url: string;
  abort?: AbortKind;
}

export interface Setting {
  server: RunningServer;
  /** The first route, or the base of a scenario. */
  url: string;
  isHttp2: boolean;
  headers: Record<string, string>;
  body?: Buffer;
  concurrency: number;
  timeoutMs: number;
  /** From --expect-status. */
  expected?: string[];
}
