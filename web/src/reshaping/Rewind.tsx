import { Button, Checkbox, Group, Stack, Text, Textarea, Tooltip } from "@mantine/core";
import { RotateCcw } from "lucide-react";
import { useState } from "react";
import { api, ofTask } from "@/api/client";
import { useGoTo, usePlace } from "@/task/place";
import type { HistoryAction, OfTask } from "@/task/slots/types";
import { may } from "@/tasks/allowed";
import { Ago } from "@/ui/Ago";
import { Loaded } from "@/ui/Loaded";
import { useDraft } from "@/ui/useDraft";
import { DialogForm, TurnField } from "./parts";
import { type Turn, turnName, useRewinds, useTurns, useUndo } from "./queries";
import classes from "./Reshaping.module.css";

export function Rewind({ task }: OfTask) {
  return <Loaded query={useTurns(task.key)}>{(turns) => <RewindForm task={task} turns={turns} />}</Loaded>;
}

function RewindForm({ task, turns }: OfTask & { turns: Turn[] }) {
  const [[named, name], goTo] = [usePlace("turn"), useGoTo()];
  const before = turns.find(({ number }) => number === task.last_turn)?.follows ?? task.last_turn;
  const turn = turns.find(({ number }) => `${number}` === (named ?? `${before}`));
  const [wantsFiles, setWantsFiles] = useState(false);
  const [reason, setReason, forget] = useDraft(`${task.key}:rewind`, "");
  const files = wantsFiles && !!turn?.has_files;
  const rewind = api.useMutation("post", "/tasks/{key}/rewind", {
    meta: { quiet: true },
    onSuccess() {
      forget();
      goTo({ dialog: null }, true);
    },
  });
  const stays = turn?.number === task.last_turn && !files && "The conversation is at that turn already.";
  return (
    <DialogForm
      submit="Rewind"
      sending={rewind}
      refusal={task.actions.rewind ?? (turn ? stays : "Choose a turn.")}
      hint="Later turns leave the conversation but are kept, so this can be undone."
      onSubmit={() => turn && rewind.mutate({ ...ofTask(task.key), body: { turn: turn.number, files, reason } })}
    >
      <TurnField
        label="Go back to the end of"
        turns={turns}
        value={turn?.number ?? null}
        onChange={(number) => name(`${number}`, true)}
      />
      <Textarea
        label="Reason"
        placeholder="Optional. The agent is told it with your next follow-up."
        data-autofocus
        autosize
        minRows={2}
        maxRows={8}
        value={reason}
        onChange={({ target }) => setReason(target.value)}
      />
      <Checkbox
        label="Also rewind files to this point"
        description={
          turn?.has_files
            ? "Otherwise they stay, and the agent is warned that they may be newer than its conversation."
            : "No checkpoint was saved at the end of that turn."
        }
        disabled={!turn?.has_files}
        checked={files}
        onChange={({ target }) => setWantsFiles(target.checked)}
      />
      <Earlier task={task} />
    </DialogForm>
  );
}

function Earlier({ task }: OfTask) {
  const [rewinds, undo] = [useRewinds(task.key), useUndo(task.key)];
  const standing = rewinds.filter((each) => !each.undone).slice(-5);
  return (
    standing.length > 0 && (
      <Stack gap={2} role="group" aria-label="Earlier rewinds">
        <Text fw={500}>Earlier rewinds</Text>
        {standing.toReversed().map((each) => (
          <Group key={each.number} gap="xs" wrap="nowrap">
            <Text size="xs" c="dimmed" flex={1}>
              {each.by} {each.undoes ? "undid one, back" : "rewound"} to {turnName(each.turn)}
              {each.files && ", with files"} · <Ago time={each.at} />
            </Text>
            <Button
              variant="subtle"
              size="compact-sm"
              disabled={!!task.actions.rewind}
              onClick={() => undo.mutate(each.number)}
            >
              {each.undoes ? "Redo" : "Undo"}
            </Button>
          </Group>
        ))}
      </Stack>
    )
  );
}

export const RewindButton: HistoryAction = ({ task, followUp, number }) => {
  const goTo = useGoTo();
  const turn = followUp ? followUp.turn : 0;
  return (
    turn !== null &&
    may(task, "tasks:execute") && (
      <Tooltip label={task.actions.rewind} disabled={!task.actions.rewind}>
        <Button
          variant="default"
          size="compact-sm"
          leftSection={<RotateCcw />}
          disabled={!!task.actions.rewind}
          onClick={() => goTo({ dialog: "rewind", turn: `${turn}` })}
        >
          Rewind to {number ? `#${number}` : "initial"}
        </Button>
      </Tooltip>
    )
  );
};

/** From a rewind until the next turn. */
export function RewoundBand({ task }: OfTask) {
  const [rewinds, undo] = [useRewinds(task.key), useUndo(task.key)];
  const turns = useTurns(task.key, rewinds.length > 0).data;
  const latest = rewinds.findLast((each) => !each.undoes && !each.undone);
  const lastBegan = turns?.at(-1)?.started_at;
  if (!latest || !lastBegan || latest.turn !== task.last_turn || Date.parse(lastBegan) > Date.parse(latest.at))
    return null;
  return (
    <div className={classes.band} role="status">
      <RotateCcw />
      <span>
        Rewound to {turnName(latest.turn)}, {latest.files ? "with its files" : "with the files left as they were"}. Send
        a follow-up to go on from there.
      </span>
      {!task.actions.rewind && (
        <Button variant="default" size="compact-sm" loading={undo.isPending} onClick={() => undo.mutate(latest.number)}>
          Undo
        </Button>
      )}
    </div>
  );
}
