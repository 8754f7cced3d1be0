/** An element that is yet to be drawn. */
type VNode = { tag: string; props: Record<string, unknown>; children: (VNode | string)[] };
type Child = VNode | string | number | false | null | undefined | Child[];

/** The text of a form, by name. The address holds it, and a question takes it. */
type Fields = Record<string, string>;
type Refusal = { message: string; field?: string | null };
type Reply = { answer?: unknown; error?: Refusal };
type Progress = { doing: string; done?: number };
type Recipe = { command: string; python: string };

type BackEnd = {
  ask(request: string, signal: AbortSignal, report: (progress: Progress) => void): Promise<Reply>;
  /** For how many milliseconds a needless question may run on, since stopping it has a price. */
  patience: number;
};

/** The files of an exported site's Python: what it always needs, and wheels by their module. */
type Runtime = { archives: string[]; wheels: Record<string, string> };

/** See `catalogue` in api.py. */
type Catalogue = {
  choices: {
    examples: [game: string, puzzle: string, target: string][];
    games: string[];
    levels: string[];
    /** Whether each slides. */
    pieces: Record<string, boolean>;
    dialects: string[];
    rules: string[];
    /** The letters of the widest board's columns. */
    files: string[];
    most: Record<"moves" | "states" | "order" | "side", number>;
  };
  defaults: Record<string, Fields>;
  openings: Record<string, Reply>;
  runtime?: Runtime;
};

type Page = import("./page.js").Page;

type View = {
  name: string;
  label: string;
  title: string;
  /** What it asks the engines. Their fields together are the view's. */
  questions: string[];
  /** The fields that a question is to get, where some would only have it asked again. */
  relevant?(page: Page, question: string): Fields;
  draw(page: Page): Child;
  /** The fields to go on from, where the address has none. */
  resume?(): Fields | undefined;
  /** Called when all of its questions have their replies. */
  settled?(page: Page): void;
  /** Called once a second while the view can be seen. */
  tick?(page: Page): void;
};
