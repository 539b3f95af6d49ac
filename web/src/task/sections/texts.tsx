import { Anchor, Group, List, Text } from "@mantine/core";
import { Ago } from "@/ui/Ago";
import { Markdown } from "@/ui/Markdown";
import { EditableText } from "../EditableText";
import { usePlace } from "../place";
import type { OfTask } from "../slots/types";
import { CheckFold } from "../transcript/EventRow";
import { Clipped } from "../transcript/folds";
import { AgentMarkdown, Speaking } from "../transcript/outputLinks";
import { uncoloured } from "../transcript/wording";

export function QuietButton({ onClick, label, children }: { onClick?: () => void; label?: string; children: string }) {
  return (
    onClick && (
      <Anchor
        component="button"
        type="button"
        data-edit
        display="block"
        size="xs"
        c="dimmed"
        py={4}
        aria-label={label}
        onClick={onClick}
      >
        {children}
      </Anchor>
    )
  );
}

/** Whole when its section is enlarged. */
function LongText({ section, text }: { section: string; text: string }) {
  const [enlarged] = usePlace("section");
  return (
    <Clipped id={section} text={text} chars={enlarged === section ? 100_000 : 900}>
      {(shown) => <Markdown>{shown}</Markdown>}
    </Clipped>
  );
}

export function Description({ task }: OfTask) {
  return (
    <EditableText task={task} label="Description" value={task.description} toEdit={(description) => ({ description })}>
      {(begin) => (
        <>
          <LongText section="description" text={task.description} />
          <QuietButton onClick={begin}>{task.description ? "Edit description" : "Add a description"}</QuietButton>
        </>
      )}
    </EditableText>
  );
}

export function Criteria({ task }: OfTask) {
  const criteria = task.acceptance_criteria;
  return (
    <EditableText
      task={task}
      label="Acceptance criteria"
      placeholder="One on each line"
      value={criteria.join("\n")}
      toEdit={(text) => ({ acceptance_criteria: text.split("\n").filter((line) => line.trim()) })}
    >
      {(begin) => (
        <>
          <List size="sm" spacing={2} style={{ overflowWrap: "anywhere" }}>
            {[...new Set(criteria)].map((criterion) => (
              <List.Item key={criterion}>{criterion}</List.Item>
            ))}
          </List>
          <QuietButton onClick={begin}>{criteria.length > 0 ? "Edit criteria" : "Add criteria"}</QuietButton>
        </>
      )}
    </EditableText>
  );
}

export function LatestUpdate({ task }: OfTask) {
  const [enlarged] = usePlace("section");
  return (
    <Speaking value={task.key}>
      <Text component="div" lineClamp={enlarged ? undefined : 4}>
        <AgentMarkdown text={uncoloured(task.latest_update ?? "")} />
      </Text>
      {task.last_activity_at && (
        <Text size="xs" c="dimmed" mt={2}>
          <Ago time={task.last_activity_at} />
        </Text>
      )}
    </Speaking>
  );
}

export function Summary({ task }: OfTask) {
  const [, open] = usePlace("dialog");
  return (
    <>
      {task.summary ? (
        <LongText section="summary" text={task.summary} />
      ) : (
        <Text c="dimmed">The agent has written none yet.</Text>
      )}
      <Group>
        {task.commit_message && <QuietButton onClick={() => open("commit-message")}>Commit message</QuietButton>}
      </Group>
    </>
  );
}

export function Checks({ task }: OfTask) {
  return task.checks.map((check) => <CheckFold key={check.name} id={check.name} {...check} />);
}
