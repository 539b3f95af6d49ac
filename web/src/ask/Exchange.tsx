import { Alert, Button, Group, Loader, Stack, Text } from "@mantine/core";
import { ArrowUpRight, Info } from "lucide-react";
import { Link } from "react-router";
import { api } from "@/api/client";
import { Prose } from "@/screens/Prose";
import { useProjectId } from "@/ui/address";
import { ActionCard } from "./ActionCard";
import classes from "./Ask.module.css";
import { COVERS, useAskIsOpen } from "./open";
import { ofDialogue, type Question } from "./useDialogue";

interface Props {
  dialogueId: string;
  question: Question;
}

export function Exchange({ dialogueId, question }: Props) {
  const { text, state, answer, notes, cards, links } = question;
  return (
    <Stack component="article" gap="xs">
      <div className={classes.question}>{text}</div>
      {state === "thinking" && <Thinking dialogueId={dialogueId} question={question} />}
      {state === "stopped" && <Text c="dimmed">You stopped it before it had an answer.</Text>}
      {state === "failed" && answer && (
        <Alert color="red" p="xs" className={classes.plain}>
          {answer}
        </Alert>
      )}
      {state === "answered" && answer && <Prose>{answer}</Prose>}
      {cards.map((card) => (
        <ActionCard key={card.id} dialogueId={dialogueId} card={card} />
      ))}
      {notes.map((note) => (
        <Note key={note}>{note}</Note>
      ))}
      {links.length > 0 && (
        <Group gap={6}>
          {links.map((link) => (
            <HandOff key={link.path} {...link} />
          ))}
        </Group>
      )}
    </Stack>
  );
}

function Note({ children }: { children: string }) {
  return (
    <p className={classes.note}>
      <Info />
      {children}
    </p>
  );
}

function Thinking({ dialogueId, question: { agent, waits_for } }: Props) {
  const stop = api.useMutation("post", "/dialogues/{dialogue_id}/stop");
  return (
    <div role="status">
      <Group gap="xs" c="dimmed">
        <Text span>{waits_for ? `${agent} has not answered yet` : `${agent} is thinking`}</Text>
        {!waits_for && <Loader type="dots" size="xs" color="gray" />}
        <Button
          variant="default"
          size="compact-xs"
          fz="xs"
          ml="auto"
          onClick={() => stop.mutate(ofDialogue(dialogueId))}
        >
          Stop answering
        </Button>
      </Group>
      {waits_for && <Prose>{waits_for}</Prose>}
    </div>
  );
}

function HandOff({ label, path }: Question["links"][number]) {
  const [[, setOpen], project] = [useAskIsOpen(), useProjectId()];
  const [pathname, hash] = path.split("#");
  return (
    <Button
      component={Link}
      to={{ pathname, hash, search: project && `${new URLSearchParams({ project })}` }}
      variant="default"
      rightSection={<ArrowUpRight />}
      onClick={() => matchMedia(COVERS).matches && setOpen(false)}
    >
      {label}
    </Button>
  );
}
