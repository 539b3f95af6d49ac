import { Button, Checkbox, Group, Text, Tooltip } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import type { KeyboardEvent } from "react";
import { client, ofTask, type Schemas } from "@/api/client";
import { useAgent } from "@/api/directory";
import { may } from "@/tasks/allowed";
import { AttachButton, AttachedFiles, useAttachments } from "@/ui/Attachments";
import { MOD, submitOnCtrlEnter } from "@/ui/keys";
import { Refusal } from "@/ui/Loaded";
import { useDraft } from "@/ui/useDraft";
import { Choice } from "../Choice";
import { usePlace } from "../place";
import type { OfTask } from "../slots/types";
import { ModelButton } from "./ModelButton";
import { usePointing } from "./pointing";
import classes from "./Reply.module.css";
import { type Mode, ReplyInput } from "./ReplyInput";
import { ScheduleButton } from "./ScheduleButton";

const MODES: { value: Mode; label: string }[] = [
  { value: "follow_up", label: "Follow-up" },
  { value: "note", label: "Note" },
  { value: "comment", label: "Comment" },
];

type Sending = { redirect?: boolean } & Pick<Schemas["NewFollowUp"], "send_at" | "preset" | "time_zone">;

/** Sends a follow-up, now or later, a redirect, a note or a comment. */
export function ReplyBox({ task, initialMode = "follow_up" }: OfTask & { initialMode?: Mode }) {
  const draft = `${task.key}:reply:${initialMode}`;
  const [text, setText] = useDraft(draft, "");
  const [chosenMode, setMode] = useDraft<Mode>(`${draft}:mode`, initialMode);
  const [model, setModel] = useDraft(`${draft}:model`, "");
  const [approve, setApprove] = useDraft(`${draft}:approve`, false);
  const attachments = useAttachments(draft);
  const agent = useAgent(task.agent_id);

  const [pointedAt] = usePlace("reply");
  const form = usePointing<HTMLFormElement>("reply", initialMode === "follow_up", () => {
    setMode("follow_up");
    form.current?.querySelector("textarea")?.focus();
  });

  const directs = may(task, "tasks:execute");
  const mode = directs ? chosenMode : "comment";
  const toAgent = mode === "follow_up";
  const redirectable = toAgent && !task.actions.redirect;
  const approvable =
    toAgent &&
    task.state !== "awaiting_approval" &&
    agent?.require_approval &&
    !task.approve_later_runs &&
    may(task, "tasks:approve");

  const sending = useMutation({
    meta: { quiet: true },
    async mutationFn({ redirect, ...time }: Sending) {
      const [path, body] = [ofTask(task.key), { text, attachment_ids: attachments.ids }];
      if (!toAgent) await client.POST(`/tasks/{key}/${mode}s`, { ...path, body: { text } });
      else if (redirect)
        await client.POST("/tasks/{key}/redirect", { ...path, body: { ...body, run_id: task.run_id } });
      else {
        const options = { ...time, model: model.trim() || null, approve: !!approvable && approve };
        await client.POST("/tasks/{key}/follow-ups", { ...path, body: { ...body, ...options } });
      }
      setText("");
      if (toAgent) {
        attachments.clear();
        setApprove(false);
      }
    },
  });
  const ready = text.trim() !== "" && !attachments.uploading && !sending.isPending;
  const send = (how: Sending) => ready && sending.mutate(how);
  const waits = task.column === "in_progress" && task.state !== "interrupted";
  const verb = { follow_up: task.asking ? "Answer" : waits ? "Queue" : "Send", note: "Add note", comment: "Comment" }[
    mode
  ];

  function onKeyDown(event: KeyboardEvent<HTMLFormElement>) {
    if (event.key === "Enter" && event.shiftKey && (event.ctrlKey || event.metaKey) && redirectable) {
      event.preventDefault();
      send({ redirect: true });
    } else submitOnCtrlEnter(event);
  }

  return (
    <form
      ref={form}
      className={classes.box}
      aria-label={`Reply to ${task.key}`}
      onKeyDown={onKeyDown}
      onSubmit={(event) => {
        event.preventDefault();
        send({});
      }}
      {...(toAgent && attachments.dropZone)}
    >
      <Refusal error={sending.error} />
      {pointedAt === "later" && toAgent && (
        <Text size="xs" c="dimmed" px={6}>
          Write the follow-up, then choose Schedule send: the clock below.
        </Text>
      )}
      <ReplyInput task={task} mode={mode} value={text} onChange={setText} readOnly={sending.isPending} />
      {toAgent && <AttachedFiles attachments={attachments} />}
      <Group gap={2}>
        <Choice label="Send as" value={mode} options={MODES} onChange={setMode} disabled={!directs} chevron />
        {toAgent && (
          <>
            <AttachButton attachments={attachments} />
            <ScheduleButton task={task} disabled={!ready} onChoose={send} />
            <ModelButton model={model} usual={task.model ?? agent?.model} onChange={setModel} />
          </>
        )}
        {approvable && (
          <Checkbox size="xs" mx={6} label="Approve its run" checked={approve} onChange={() => setApprove(!approve)} />
        )}
        <Group gap={6} ml="auto">
          {redirectable && (
            <Tooltip label={`${task.redirect ?? ""} ${MOD} Shift Enter`}>
              <Button variant="default" disabled={!ready} onClick={() => send({ redirect: true })}>
                Redirect
              </Button>
            </Tooltip>
          )}
          <Tooltip label={`${MOD} Enter`}>
            <Button type="submit" disabled={!ready} loading={sending.isPending}>
              {verb}
            </Button>
          </Tooltip>
        </Group>
      </Group>
    </form>
  );
}
