import { Badge, Group, Text } from "@mantine/core";
import {
  Archive,
  Check,
  CircleAlert,
  CircleCheck,
  CircleX,
  Container,
  Database,
  Dot,
  GitMerge,
  Hourglass,
  type LucideIcon,
  PackageOpen,
  Sprout,
  TriangleAlert,
  Zap,
} from "lucide-react";
import { memo, type ReactNode } from "react";
import { CommentMenu } from "@/comments/CommentMenu";
import { CommentText } from "@/comments/CommentText";
import { Face } from "@/ui/Face";
import { fullTime, nearTime, spoken } from "@/ui/format";
import type { TaskEvent } from "./EventWindow";
import { Clipped, Fold, Printed } from "./folds";
import { AgentMarkdown } from "./outputLinks";
import type { Row } from "./rows";
import classes from "./Transcript.module.css";
import { deedOf, spelledOut, subjectOf, VERDICTS } from "./wording";

const PREVIEW_CHARS = 300;

export const EventRow = memo(function EventRow({ rewound, ...row }: Row & { rewound?: boolean }) {
  return (
    <div
      className={classes.row}
      data-type={row.event.type}
      data-seq={row.event.seq}
      data-rewound={rewound || undefined}
    >
      {rewound && row.event.type === "prompt" && (
        <Badge color="gray" mb={4}>
          Rewound: no longer in the conversation
        </Badge>
      )}
      <Content {...row} />
    </div>
  );
});

function Content({ event, result }: Row) {
  const [id, text, data] = [`${event.seq}`, event.text ?? "", event.data ?? {}];
  const by = `${data.by}`;
  switch (event.type) {
    case "output":
    case "log":
      return <Printed id={id} text={text} />;
    case "message":
      return <Prose event={event} chars={12_000} />;
    case "tool_call":
      return (
        <Fold id={id} summary={<Step name={text} subject={subjectOf(data.input)} failed={result?.data?.failed} />}>
          <Printed id={id} text={spelledOut(data.input)} />
          {result?.text && <hr />}
          {result?.text && <Printed id={`${result.seq}`} text={result.text} />}
        </Fold>
      );
    case "tool_result":
      return (
        <Fold id={id} summary={<Step name="Result" subject={text} failed={data.failed} />}>
          <Printed id={id} text={text} />
        </Fold>
      );
    case "stage":
      return (
        <Aside event={event} icon={STAGE_ICONS[`${data.state === "begun" ? data.stage : data.state}`]}>
          {text}
        </Aside>
      );
    case "check":
      return <CheckFold id={id} name={`${data.name}`} passed={!!data.passed} output={text} />;
    case "prompt":
      return <Letter event={event} heading={data.agent ? `To ${data.agent}` : "To the agent"} />;
    case "report":
      return <Letter event={event} heading="Report" />;
    case "question":
      return <Letter event={event} heading="The agent asks" />;
    case "comment":
      if (data.deleted) return <Aside event={event}>A comment by {by} was deleted</Aside>;
      return (
        <Letter
          event={event}
          by={by}
          heading={`commented${data.edited ? " · edited" : ""}${data.imported ? " · imported" : ""}`}
          menu={<CommentMenu comment={event} />}
        >
          <Clipped id={id} text={text} chars={1500}>
            {(shown) => <CommentText text={shown} mentions={data.mentions} />}
          </Clipped>
        </Letter>
      );
    case "note":
      return <Letter event={event} by={by} heading="left a note for the agent" />;
    case "review":
      return <Letter event={event} by={by} heading={VERDICTS[`${data.verdict}`] ?? "reviewed it"} />;
    case "control":
      return text ? <Letter event={event} heading={deedOf(event)} /> : <Aside event={event}>{deedOf(event)}</Aside>;
    default:
      return (
        <Aside event={event}>
          <Clipped id={id} text={text || spoken(event.type)} chars={1500}>
            {(shown) => `${shown} `}
          </Clipped>
        </Aside>
      );
  }
}

function Step({ name, subject, failed }: { name: string; subject: string; failed: unknown }) {
  return (
    <>
      <b>{name.slice(0, PREVIEW_CHARS)}</b>
      <code>{subject.slice(0, PREVIEW_CHARS)}</code>
      {!!failed && (
        <Badge color="red" flex="none">
          Failed
        </Badge>
      )}
    </>
  );
}

export function CheckFold({
  id,
  name,
  passed,
  output,
}: {
  id: string;
  name: string;
  passed: boolean;
  output?: string;
}) {
  const Icon = passed ? CircleCheck : CircleX;
  const summary = (
    <>
      <Icon color={`var(--mantine-color-${passed ? "green" : "red"}-text)`} />
      <b>{name}</b> {passed ? "passed" : "failed"}
    </>
  );
  return (
    <Fold id={id} summary={summary}>
      <Printed id={id} text={output || "It printed nothing."} />
    </Fold>
  );
}

function Prose({ event, chars }: { event: TaskEvent; chars: number }) {
  return (
    <Clipped id={`${event.seq}`} text={event.text ?? ""} chars={chars}>
      {(shown) => <AgentMarkdown text={shown} />}
    </Clipped>
  );
}

interface LetterProps {
  event: TaskEvent;
  by?: string;
  heading: string;
  menu?: ReactNode;
  /** In place of its text. */
  children?: ReactNode;
}

function Letter({ event, by, heading, menu, children }: LetterProps) {
  return (
    <div className={classes.letter}>
      <Group gap={6} mb={4} wrap="nowrap">
        {by && <Face name={by} size={18} />}
        <Text size="xs" c="dimmed" fw={500} flex={1}>
          {by && <b>{by} </b>}
          {heading}
        </Text>
        <When event={event} />
        {menu}
      </Group>
      {children ?? <Prose event={event} chars={1500} />}
    </div>
  );
}

const ICONS: Partial<Record<TaskEvent["type"], LucideIcon>> = {
  warning: TriangleAlert,
  error: CircleAlert,
  landing: GitMerge,
};

const STAGE_ICONS: Record<string, LucideIcon> = {
  image: Container,
  setup: PackageOpen,
  keeping: Archive,
  services: Database,
  seed: Sprout,
  waiting: Hourglass,
  done: Check,
  reused: Zap,
};

function Aside({ event, icon, children }: { event: TaskEvent; icon?: LucideIcon; children: ReactNode }) {
  const Icon = icon ?? ICONS[event.type] ?? Dot;
  return (
    <div className={classes.aside}>
      <Icon />
      <span>{children}</span>
      <When event={event} />
    </div>
  );
}

function When({ event: { at } }: { event: TaskEvent }) {
  return (
    <time className={classes.when} dateTime={at} title={fullTime(at)}>
      {nearTime(at)}
    </time>
  );
}
