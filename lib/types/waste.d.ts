import type { Held, HolderParts, Item, Step } from './results';

export interface LoadedFile {
  /** With forward slashes. */
  file: string;
  format: 'module' | 'commonjs';
  timesLoaded: number;
  /** A file outside its package that required or imported it. `import()` leaves no such trace. */
  loadedBy?: string;
  /** Of its package: from pnpm's folder name, or else from the package.json on this machine. */
  version?: string;
}

/** Memory that is no leak, but that a change to the program would save. */
export interface Waste extends Held {
  kind: 'duplicateStrings' | 'slicedStrings' | 'oversizedStore' | 'duplicateModule';
  /** Divides the kinds further. Each has a fix of its own. */
  cause:
    | 'equalText'
    | 'equalStart'
    | 'equalStandIn'
    | 'slices'
    | 'unusedTail'
    | 'placeholders'
    | 'integerKeys'
    | 'collectedKeys'
    | 'reloaded'
    | 'severalFormats'
    | 'severalFolders';
  /** What following `advice` would save. */
  wastedBytes: number;
  /** With 'atMost', the file lacks something that could make the saving smaller, or nothing. */
  accuracy: 'exact' | 'estimate' | 'atMost';
  /** Of extra copies of strings or files, of strings that slices keep alive, or of containers. */
  count: number;
  /** Of an oversized store: the entries in all the containers, and how many they have room for. */
  entries?: number;
  capacity?: number;
  /** The package that is duplicated, or whose variable holds the waste. None for your own code. */
  package?: string;
  /** Of a duplicate module: up to five files. For a package, one from each folder or format. */
  files?: LoadedFile[];
  /** Holders of the same texts, or of other slices of the same strings. A fix must cover them. */
  alsoHeldBy: string[];
  alsoHeldByParts: HolderParts[];
  /** What was found, in a sentence or two. */
  problem: string;
  advice: string;
  /** The object that wastes most. */
  example: Item;
  /** To the example. */
  path: Step[];
}
