import { Badge, Button, Text } from "@mantine/core";
import { SquareTerminal, X } from "lucide-react";
import { useSyncExternalStore } from "react";
import type { OfTask } from "@/task/slots/types";
import classes from "./Inside.module.css";
import { sessionOf } from "./session";

const BADGES = {
  waiting: ["Starting", "yellow"],
  open: ["Connected", "green"],
  ended: ["Closed", "gray"],
  refused: ["Not available", "gray"],
};

export function TerminalPane({ task }: OfTask) {
  const session = sessionOf(task.key);
  const { state, text } = useSyncExternalStore(session.subscribe, () => session.standing);
  const [label, color] = state === "open" && task.state === "paused" ? ["Paused", "yellow"] : BADGES[state];
  const advice =
    task.column === "in_progress"
      ? "You share these files with the agent. The shell ends with its turn."
      : "Your changes join the task's diff when the shell ends.";
  return (
    <>
      <div className={classes.bar}>
        <Badge color={color}>{label}</Badge>
        <Text c="dimmed" flex="1 1 10rem" role="status">
          {text ?? advice}
        </Text>
        {state === "open" || state === "waiting" ? (
          <Button variant="default" size="xs" leftSection={<X />} onClick={session.close}>
            Close
          </Button>
        ) : (
          <Button variant="default" size="xs" leftSection={<SquareTerminal />} onClick={session.connect}>
            New shell
          </Button>
        )}
      </div>
      <div key={task.key} className={classes.screen} ref={session.showIn} />
    </>
  );
}
