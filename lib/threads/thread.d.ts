import type { Output, Handle } from '../native/binding';
import type calls from './calls.js';

type Calls = typeof calls;

/** For `load()`. `release` is for when it has been read. */
export interface Captured {
  source: string | Handle<'pipe'>;
  release?: () => void;
}

/** The thread that a hunt looks at: its own, or a Worker. */
export interface Thread {
  /** Missing for the hunt's own. */
  threadId?: number;
  call<Name extends keyof Calls>(
    name: Name,
    ...args: Parameters<Calls[Name]>
  ): Promise<ReturnType<Calls[Name]>>;
  /** Sends a command of the DevTools protocol. */
  post(method: string, params?: object): Promise<any>;
  /** A snapshot, or a tracker's timeline. Only the hunt's own thread has an `output`. */
  capture(tracker?: number, output?: Output): Promise<Captured>;
  takeCensus(how: { strings: boolean; sampler?: number }): Promise<Captured>;
  /** The id of the object that paths should begin at in the last capture, or 0. */
  startId(): number;
  /** The text of a string in the last capture, if that can be had. */
  stringWithId(id: number): string | undefined;
}
