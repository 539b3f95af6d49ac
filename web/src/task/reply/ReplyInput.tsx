import { Textarea } from "@mantine/core";
import type { OfTask } from "../slots/types";

export type Mode = "follow_up" | "note" | "comment";

interface Props extends OfTask {
  mode: Mode;
  value: string;
  onChange: (value: string) => void;
  readOnly: boolean;
}

export function ReplyInput({ task, mode, value, onChange, readOnly }: Props) {
  const placeholders = {
    follow_up: task.asking ? "Answer the agent…" : "Tell the agent what to do next…",
    note: "Leave a note. The agent reads it in its next turn, and it starts nothing…",
    comment: "Comment for people. The agent never sees it…",
  };
  return (
    <Textarea
      aria-label="Reply"
      data-reply
      variant="unstyled"
      autosize
      minRows={2}
      maxRows={10}
      placeholder={placeholders[mode]}
      value={value}
      readOnly={readOnly}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}
