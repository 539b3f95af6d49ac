import { ActionIcon, Anchor, Button, Group, Stack, Text, Textarea, Tooltip } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Download, X } from "lucide-react";
import { useRef } from "react";
import { API, client, ofTask } from "@/api/client";
import { may } from "@/tasks/allowed";
import { counted } from "@/ui/format";
import { submitOnCtrlEnter } from "@/ui/keys";
import { Refusal } from "@/ui/Loaded";
import { useDraft } from "@/ui/useDraft";
import { keepsEscape } from "../editing";
import { LandingNotice } from "../landing/LandingNotice";
import { useGoTo, usePlace } from "../place";
import type { OfTask } from "../slots/types";
import classes from "./Diff.module.css";
import { idOf } from "./DiffViewer";
import type { Commenting } from "./FileDiff";
import type { Line } from "./patch";
import { TaskDiff, versionOf } from "./TaskDiff";

interface Comment extends Line {
  repository: string;
  path: string;
  text: string;
  /** The diff that it was written on. */
  version: string;
}

const placeOf = (at: Omit<Comment, "text" | "version">) => `${at.side} ${at.line} ${idOf(at)}`;

/** The diff, with comments on its lines that go to the agent as one follow-up. */
export function Changes({ task }: OfTask) {
  const [comments, setComments] = useDraft<Comment[]>(`${task.key}:line-comments`, []);
  const [overall, setOverall] = useDraft(`${task.key}:review`, "");
  const [file, setFile] = usePlace("file");
  const goTo = useGoTo();
  const begun = useRef<string>(null);
  const version = versionOf(task);
  const written = comments.filter(({ text }) => text.trim());
  const byPlace = new Map(comments.map((comment) => [placeOf(comment), comment]));
  const remove = (comment: Comment) => setComments(comments.filter((each) => each !== comment));

  const sending = useMutation({
    meta: { quiet: true },
    async mutationFn() {
      const lines = written.map(({ version: _, ...comment }) => ({
        ...comment,
        repository: comment.repository || null,
      }));
      await client.POST("/tasks/{key}/line-comments", {
        ...ofTask(task.key),
        body: { comments: lines, text: overall },
      });
      setComments([]);
      setOverall("");
    },
  });

  const commenting: Commenting = {
    begin({ repository, path }, line) {
      const comment = { repository, path, ...line, text: "", version };
      begun.current = placeOf(comment);
      if (!byPlace.has(begun.current)) setComments([...written, comment]);
    },
    under(file, line) {
      const place = placeOf({ ...file, ...line });
      const comment = byPlace.get(place);
      return (
        comment && (
          <Group className={classes.comment} gap={4} align="start" wrap="nowrap">
            <Textarea
              aria-label={`Your comment on line ${line.line}`}
              placeholder="What should change here?"
              flex={1}
              autosize
              // Not when it only scrolls back into view.
              autoFocus={begun.current === place}
              readOnly={sending.isPending}
              value={comment.text}
              onBlur={() => {
                begun.current = null;
              }}
              onKeyDown={({ key }) => key === "Escape" && !comment.text && remove(comment)}
              onChange={({ target }) =>
                setComments(
                  comments.map((each) => (each === comment ? { ...each, text: target.value, version } : each)),
                )
              }
              {...keepsEscape}
            />
            <ActionIcon mt={4} aria-label="Discard the comment" onClick={() => remove(comment)}>
              <X />
            </ActionIcon>
          </Group>
        )
      );
    },
  };

  const directs = may(task, "tasks:execute");
  const tools = (
    <>
      <Text size="xs" c="dimmed" visibleFrom="sm">
        {directs && "Choose a line's number to comment on it."}
      </Text>
      <Tooltip label="Download the patch">
        <ActionIcon
          ml="auto"
          component="a"
          aria-label="Download the patch"
          href={`${API}/tasks/${task.key}/diff`}
          download={`${task.key}.patch`}
        >
          <Download />
        </ActionIcon>
      </Tooltip>
    </>
  );

  return (
    <form
      className={classes.viewer}
      onKeyDown={submitOnCtrlEnter}
      onSubmit={(event) => {
        event.preventDefault();
        if (written.length > 0 && !sending.isPending)
          sending.mutate(undefined, { onSuccess: () => goTo({ pane: null, file: null }) });
      }}
    >
      <TaskDiff
        task={task}
        tools={tools}
        commenting={directs ? commenting : undefined}
        chosen={file}
        onChoose={(id) => setFile(id, true)}
      />
      {(task.landing || written.length > 0) && (
        <Stack className={classes.review} gap={6}>
          <LandingNotice task={task} />
          <Refusal error={sending.error} />
          {written
            .filter((comment) => comment.version !== version)
            .map((comment) => (
              <Text key={placeOf(comment)} size="xs" c="var(--mantine-color-orange-text)">
                The diff has changed since you wrote “{comment.text.slice(0, 200)}” on line {comment.line} of{" "}
                {comment.path}.{" "}
                <Anchor component="button" type="button" inherit underline="always" onClick={() => remove(comment)}>
                  Discard it
                </Anchor>
              </Text>
            ))}
          {written.length > 0 && (
            <Group gap={6} align="end" wrap="nowrap">
              <Textarea
                aria-label="About the change as a whole"
                placeholder="About the change as a whole (optional)"
                size="xs"
                flex={1}
                autosize
                maxRows={5}
                readOnly={sending.isPending}
                value={overall}
                onChange={(event) => setOverall(event.target.value)}
              />
              <Button type="submit" loading={sending.isPending}>
                Send {counted(written.length, "comment")}
              </Button>
            </Group>
          )}
        </Stack>
      )}
    </form>
  );
}
