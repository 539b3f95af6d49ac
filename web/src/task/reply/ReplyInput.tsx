import { MentionInput } from "@/comments/MentionInput";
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
    comment: "Comment for people, and @mention them. The agent never sees it…",
  };
  return (
    <MentionInput
      taskKey={mode === "comment" ? task.key : undefined}
      aria-label="Reply"
      data-reply
      variant="unstyled"
      placeholder={placeholders[mode]}
      value={value}
      readOnly={readOnly}
      onChange={onChange}
    />
  );
}
