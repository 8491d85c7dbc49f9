// What `heapline hunt` takes from a scenario, and prints with `--json`.
import type { Leak, LeakReport } from './hunt';

export interface ScenarioContext {
  /** As given with `--url`. */
  url: string;
  /** Resolves paths against `url`, keeps cookies, and takes the server's own certificate. */
  fetch: typeof fetch;
  /** The class of the package `ws`, with the same three habits. */
  WebSocket: new (address: string | URL, protocols?: string | string[]) => any;
}

/** What the file of `--scenario` exports. */
export interface Scenario {
  run(i: number, context: ScenarioContext): unknown;
  setup?(context: ScenarioContext): unknown;
  teardown?(context: ScenarioContext): unknown;
}

export type AbortKind = 'beforeAnswer' | 'midAnswer' | 'midUpload';

/** One route, or one line of a scenario. What the server itself has counted has neither. */
export interface TrafficPart {
  method?: string;
  url?: string;
  abort?: AbortKind;
  /** As `file:line`. */
  line?: string;
  sent: number;
  /** By status, by the code of an error, or as `hung up` or `upgrade`. */
  statuses: Record<string, number>;
  errors: number;
  redirects: number;
  redirectedTo?: string;
  /** There if most of its requests, or most of the latest, did not run the code that was meant. */
  miss?: 'errors' | 'redirects';
}

export interface Traffic {
  kind: 'requests' | 'aborts' | 'scenario' | 'load';
  parts: TrafficPart[];
  /** The HTTP requests that the server took, and those of them whose client left before the end. */
  received: number;
  endedEarly: number;
  /** Those of them whose answer had begun by then. */
  endedInAnswer: number;
  /** Its clients meant to hang up before the first byte, and those who were too late explain the leak. */
  isLate?: boolean;
  /** The scenario sent nothing. */
  isIdle?: boolean;
}

/** In `--json`, its leaks have only `holder`, `holderParts`, `kind` and `bytesPerRun`, if they are in the whole report's `leaks` too. */
export interface RouteReport extends LeakReport {
  /** The first, if several were hunted together. */
  url: string;
  /** Of the process that listens. */
  pid: number;
  statuses: Record<string, number>;
  errors: number;
  traffic: Traffic;
}

/** The worst route gives the verdict and the figures. */
export interface ServerHuntReport extends LeakReport {
  leaks: (Leak & { url: string; abort?: AbortKind })[];
  routes: RouteReport[];
}
