import { Badge, Button, Group, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { client, type Schemas } from "@/api/client";
import { refresh } from "@/api/queries";
import { TaskLink } from "@/ui/TaskLink";
import classes from "./Ask.module.css";

interface Props {
  dialogueId: string;
  card: Schemas["ActionCardView"];
}

export function ActionCard({ dialogueId, card }: Props) {
  const { state, refusal } = card;
  const { mutate, isPending, variables } = useMutation({
    async mutationFn(verb: "confirm" | "dismiss") {
      const params = { path: { dialogue_id: dialogueId, card_id: card.id } };
      await client.POST(`/dialogues/{dialogue_id}/cards/{card_id}/${verb}`, { params });
      await refresh("change");
    },
  });
  return (
    <fieldset className={classes.card} aria-label={card.heading} disabled={isPending}>
      <div>
        <Group gap="xs" justify="space-between" wrap="nowrap" align="flex-start">
          <Text fw={600}>{card.heading}</Text>
          {state !== "pending" && (
            <Badge flex="none" color={state === "done" ? "green" : "gray"}>
              {state === "done" ? "Done" : "Dismissed"}
            </Badge>
          )}
        </Group>
        {card.task_title !== null && (
          <TaskLink task={card.task} c="dimmed" lineClamp={2}>
            {card.task_title}
          </TaskLink>
        )}
      </div>
      {card.text !== null && <Quote label={card.new_text === null ? "Its text" : "Old text"} text={card.text} />}
      {card.new_text !== null && <Quote label="New text" text={card.new_text} />}
      {state === "pending" && (
        <>
          {refusal ? <Text c="dimmed">{refusal}</Text> : <Text>{card.consequence}</Text>}
          <Group gap={6} justify="flex-end">
            <Button variant="default" onClick={() => mutate("dismiss")}>
              Dismiss
            </Button>
            {!refusal && (
              <Button loading={isPending && variables === "confirm"} onClick={() => mutate("confirm")}>
                Confirm
              </Button>
            )}
          </Group>
        </>
      )}
    </fieldset>
  );
}

/** It is never cut or scrolled, so that nothing is confirmed unseen. */
function Quote({ label, text }: { label: string; text: string }) {
  return (
    <figure className={classes.quote}>
      <figcaption>{label}</figcaption>
      {text}
    </figure>
  );
}
