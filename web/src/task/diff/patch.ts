import { type ChangeData, type HunkData, parseDiff } from "react-diff-view";

export interface Patch {
  /** None is longer than a screen, so that a long file can be drawn a piece at a time. */
  pieces: (HunkData & { continued: boolean })[];
  lines: number;
  chars: number;
  /** Only its start was read. */
  cut: boolean;
}

export const MOST_CHARS = 4_000_000;
const LONGEST_LINE = 1000;
const PIECE_LINES = 40;

/** Reads a patch of one file, as far as is worth showing. */
export async function readPatch({ body }: Response): Promise<Patch> {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  while (reader && text.length <= MOST_CHARS) {
    const { done, value } = await reader.read();
    if (done) break;
    text += value;
  }
  const cut = text.length > MOST_CHARS;
  if (cut) reader?.cancel();
  // A file that became a link, or the reverse, has two parts.
  const hunks = text.includes("\n@@ ") ? parseDiff(text.slice(0, MOST_CHARS)).flatMap((file) => file.hunks) : [];
  const pieces = hunks.flatMap((hunk) =>
    Array.from({ length: Math.ceil(hunk.changes.length / PIECE_LINES) }, (_, index) => ({
      ...hunk,
      changes: hunk.changes.slice(index * PIECE_LINES, (index + 1) * PIECE_LINES).map(shortened),
      continued: index > 0,
    })),
  );
  return { pieces, lines: hunks.reduce((sum, hunk) => sum + hunk.changes.length, 0), chars: text.length, cut };
}

function shortened(change: ChangeData): ChangeData {
  if (change.content.length <= LONGEST_LINE) return change;
  return { ...change, content: `${change.content.slice(0, LONGEST_LINE)} [the line goes on in the patch]` };
}

export interface Line {
  side: "old" | "new";
  line: number;
}

export const lineOf = (change: ChangeData): Line => ({
  side: change.type === "delete" ? "old" : "new",
  line: change.type === "normal" ? change.newLineNumber : change.lineNumber,
});
