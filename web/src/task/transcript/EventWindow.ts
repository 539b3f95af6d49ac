import { type ApiError, answer, client, type Schemas } from "@/api/client";

export type TaskEvent = Schemas["EventView"];

export interface Feed {
  route: "events" | "thread" | "logs";
  types?: TaskEvent["type"][];
}

export interface Slice {
  /** An unbroken stretch of the feed, or undefined until the first read. */
  events?: TaskEvent[];
  /** Whether the feed has more before it, and after it. */
  earlier: boolean;
  later: boolean;
  /** Whether the latest change was at its start. A list keeps its place only if one end changes at a time. */
  shifted: boolean;
  error?: ApiError;
}

const PAGE = 200;
const MOST_EVENTS = 2000;
const MOST_CHARS = 8_000_000;
const GATHER_MS = 60;
// More than this in one gathering is faster than anyone reads, and the stream is let go.
const FLOOD = 500;
const RETRY_MS = 1000;

const sizes = new WeakMap<TaskEvent, number>();

function sizeOf(event: TaskEvent): number {
  if (!sizes.has(event)) sizes.set(event, (event.text?.length ?? 0) + JSON.stringify(event.data).length);
  return sizes.get(event) ?? 0;
}

/** How many of these events, from the first, are worth keeping in memory. */
function fitting(events: TaskEvent[]): number {
  let chars = 0;
  const over = events.findIndex((event, index) => {
    chars += sizeOf(event);
    return index >= MOST_EVENTS || (index >= PAGE && chars > MOST_CHARS);
  });
  return over < 0 ? events.length : over;
}

/** The part of a task's events that is near the reader. Its size does not depend on how many there are. */
export class EventWindow {
  slice: Slice = { earlier: false, later: false, shifted: false };
  /** The reader is at the end, and wants to stay there. */
  following = true;
  #heard: TaskEvent[] = [];
  #reading?: AbortController;
  #watchers = new Set<() => void>();

  constructor(
    readonly key: string,
    readonly feed: Feed,
  ) {}

  subscribe = (watcher: () => void) => {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  };

  /** Where a stream takes up. */
  get path(): string {
    const query = new URLSearchParams((this.feed.types ?? []).map((type) => ["type", type]));
    query.set("cursor", `${this.#heard.at(-1)?.seq ?? this.#last}`);
    return `/tasks/${this.key}/${this.feed.route}?${query}`;
  }

  get #last(): number {
    return this.slice.events?.at(-1)?.seq ?? 0;
  }

  get isFull(): boolean {
    const events = this.slice.events ?? [];
    return fitting(events) < events.length;
  }

  /** Stops taking new events. They are read as pages when the reader comes near them. */
  letGo() {
    this.#show({ later: true });
  }

  close() {
    this.#reading?.abort();
  }

  async readEnd() {
    this.following = true;
    if (this.slice.events && !this.slice.later) return this.#show({});
    return this.#read("newest", undefined, (events, earlier) => ({ events, earlier, later: false }));
  }

  async readStart() {
    this.following = false;
    if (!this.slice.earlier) return this.#show({});
    this.letGo();
    return this.#read("oldest", undefined, (events, later) => ({ events, earlier: false, later }));
  }

  readEarlier() {
    const { events, earlier } = this.slice;
    if (!events || !earlier || this.#reading) return;
    const kept = fitting(events);
    if (kept < events.length) this.#show({ events: events.slice(0, kept), later: true });
    this.#read("newest", events[0]?.seq, (page, earlier) => ({
      events: [...page, ...(this.slice.events ?? [])],
      earlier,
      shifted: true,
    }));
  }

  /** Returns false if another read is in the way. */
  readLater(): boolean {
    if (!this.slice.events || this.#reading) return false;
    this.#dropStart();
    this.#read("oldest", this.#last, (page, later) => ({ events: this.#extended(page), later }));
    return true;
  }

  hear(frame: string) {
    if (this.slice.later) return;
    if (this.#heard.length >= FLOOD) return this.letGo();
    if (this.#heard.push(JSON.parse(frame)) > 1) return;
    if (this.following) this.#dropStart();
    setTimeout(() => this.#takeHeard(), GATHER_MS);
  }

  #takeHeard() {
    if (this.#heard.length === 0) return;
    if (!this.following && this.isFull) return this.letGo();
    this.#show({ events: this.#extended(this.#heard.splice(0)) });
  }

  #extended(more: TaskEvent[]): TaskEvent[] {
    const last = this.#last;
    for (const { type, data } of more) if (type === "control" && data?.comment) this.#readAgain(Number(data.comment));
    return [...(this.slice.events ?? []), ...more.filter(({ seq }) => seq > last)];
  }

  /** A comment is the one event that changes. A control says when. */
  async #readAgain(seq: number) {
    const params = { path: { key: this.key }, query: { cursor: `${seq - 1}`, limit: 1 } };
    const page = await answer(client.GET("/tasks/{key}/events", { params })).catch(() => undefined);
    const [fresh] = (page as { items: TaskEvent[] } | undefined)?.items ?? [];
    if (fresh) this.#show({ events: this.slice.events?.map((each) => (each.seq === fresh.seq ? fresh : each)) });
  }

  #dropStart() {
    const events = this.slice.events ?? [];
    const kept = fitting(events.toReversed());
    if (kept < events.length && !this.#reading)
      this.#show({ events: events.slice(-kept), earlier: true, shifted: true });
  }

  /** Takes the place of any read in flight, and outlasts an outage. */
  async #read(
    order: "oldest" | "newest",
    seq: number | undefined,
    take: (page: TaskEvent[], more: boolean) => Partial<Slice>,
  ) {
    this.close();
    const reading = new AbortController();
    this.#reading = reading;
    const query = { order, limit: PAGE, cursor: seq?.toString(), type: this.feed.types };
    const options = { params: { path: { key: this.key }, query }, signal: reading.signal };
    while (!reading.signal.aborted) {
      try {
        const page = await answer(client.GET(`/tasks/{key}/${this.feed.route as "events"}`, options));
        const { items, next } = page as { items: TaskEvent[]; next: string | null };
        if (reading.signal.aborted) return;
        this.#reading = undefined;
        return this.#show(take(order === "newest" ? items.toReversed() : items, next !== null));
      } catch (error) {
        const { status } = error as ApiError;
        if (status >= 400 && status < 500) return this.#show({ error: error as ApiError });
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }

  #show(changes: Partial<Slice>) {
    this.slice = { ...this.slice, shifted: false, ...changes };
    // What a stream said belongs after the end of the feed, and nowhere else.
    if (this.slice.later) this.#heard = [];
    for (const watcher of this.#watchers) watcher();
  }
}
