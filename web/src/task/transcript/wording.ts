import { turnName } from "@/reshaping/queries";
import { nearTime, spoken } from "@/ui/format";
import type { TaskEvent } from "./EventWindow";

const DEEDS: Record<string, string> = {
  start: "started a run",
  stop: "stopped the run",
  interrupt: "interrupted the turn",
  redirect: "redirected the agent",
  pause: "paused the run",
  resume: "resumed the run",
  approve: "approved the run",
  reject: "rejected the run",
  land: "asked to land the work",
  follow_up: "sent a follow-up",
  schedule: "scheduled a follow-up",
  send_now: "sent a scheduled follow-up early",
  edit_follow_up: "edited or moved a follow-up",
  remove_follow_up: "removed a follow-up",
  hold_queue: "put the queue on hold",
  send_queue: "sent the queue on",
  forked: "made this fork, which goes on from here",
  handoff: "wrote the handoff",
  switch: "switched the agent or account",
  suspend: "ended the turn until the budget or account allows more",
  approve_later_runs: "approved all later runs",
  withdraw_approval: "withdrew the approval of later runs",
  open_terminal: "opened a terminal",
  open_editor: "opened the sandbox in VS Code",
  start_app: "started the app server",
  stop_app: "stopped the app server",
  restart_app: "restarted the app server",
  detach: "detached the task from its parent",
  import: "imported it",
  edit_comment: "edited a comment",
  delete_comment: "deleted a comment",
  start_sandbox: "started the sandbox",
  stop_sandbox: "stopped the sandbox",
  remove_sandbox: "asked to remove the sandbox",
};

export function deedOf({ data }: TaskEvent): string {
  const control = `${data?.control}`;
  const files = data?.files ? ", with its files" : "";
  if (control === "rewind") return `${data?.by} rewound to ${turnName(Number(data?.turn))}${files}`;
  if (control === "undo_rewind") return `${data?.by} undid a rewind, back to ${turnName(Number(data?.turn))}${files}`;
  if (control === "fork") return `${data?.by} forked it at ${turnName(Number(data?.turn))}`;
  if (control === "pick") return `${data?.by} ${data?.pick ? `marked it as ${data.pick}` : "took its mark off"}`;
  if (control === "due") return "A scheduled follow-up joined the queue";
  const when = typeof data?.send_at === "string" ? ` for ${nearTime(data.send_at)}` : "";
  return control in DEEDS ? `${data?.by} ${DEEDS[control]}${when}` : `${spoken(control)} by ${data?.by}`;
}

export const VERDICTS: Record<string, string> = {
  approve: "approved it",
  revise: "sent it back",
  unclear: "gave no clear verdict",
};

// What says most about a tool call.
const SUBJECTS = ["command", "cmd", "file_path", "path", "pattern", "url", "query", "description"];

export function subjectOf(input: unknown): string {
  const fields = (input ?? {}) as Record<string, unknown>;
  const named = [input, ...SUBJECTS.map((name) => fields[name]), ...Object.values(fields)];
  return named.find((value) => typeof value === "string") ?? "";
}

export function spelledOut(input: unknown): string {
  const text = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));
  if (typeof input !== "object" || input === null) return text(input ?? "");
  return Object.entries(input)
    .map(([name, value]) => `${name}: ${text(value)}`)
    .join("\n");
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes begin with one
export const uncoloured = (text: string) => text.replace(/\x1b\[[0-9;?]*[ -/]*[@-~]/g, "");
