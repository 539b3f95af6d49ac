import { Box, Group, Text, Title } from "@mantine/core";
import {
  AlarmClock,
  CircleAlert,
  CircleDot,
  CircleHelp,
  CirclePause,
  CircleSlash,
  CircleStop,
  GitMerge,
  GitMergeConflict,
  Inbox as InboxIcon,
  Lightbulb,
  ListEnd,
  type LucideIcon,
  MessageCircleQuestion,
} from "lucide-react";
import { useParameter } from "@/ui/address";
import { Empty } from "@/ui/Empty";
import { spoken } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { More } from "@/ui/More";
import { Screen } from "@/ui/Screen";
import { Views } from "../Views";
import { InboxRow } from "./InboxRow";
import { type Item, useInbox } from "./useInbox";

const KINDS: Partial<Record<Item["kind"], [heading: string, LucideIcon, color: string]>> = {
  all_paused: ["Paused everywhere", CirclePause, "orange"],
  approval: ["Runs to approve", CircleHelp, "orange"],
  question: ["Questions", MessageCircleQuestion, "orange"],
  paused: ["Paused", CirclePause, "gray"],
  blocked: ["Blocked", CircleSlash, "red"],
  returned: ["Back from snooze", AlarmClock, "blue"],
  held: ["Held", CircleStop, "red"],
  halted: ["Failed or interrupted", CircleAlert, "red"],
  queue_held: ["Queues on hold", ListEnd, "gray"],
  conflict: ["Conflicts", GitMergeConflict, "red"],
  landing_refused: ["Not landed", GitMergeConflict, "red"],
  decision: ["Proposed decisions", Lightbulb, "violet"],
  review: ["To review", CircleDot, "green"],
  ready_to_land: ["Ready to land", GitMerge, "indigo"],
};

export function Inbox() {
  const everyone = useParameter("whose")[0] === "everyone";
  const { items, query } = useInbox(everyone);
  const kinds = [...new Set(items.map((item) => item.kind))];
  const whose: [string, string][] = [
    ["", "Mine"],
    ["everyone", "Everyone's"],
  ];
  return (
    <Screen title="Inbox" tools={<Views label="Whose tasks" parameter="whose" choices={whose} />}>
      <Loaded query={query}>
        {() =>
          items.length === 0 ? (
            <Empty
              icon={InboxIcon}
              title="Nothing waits for you"
              hint="Approvals, questions, failures and work to review appear here, and go once they are settled."
            />
          ) : (
            kinds.map((kind) => (
              <Section
                key={kind}
                kind={kind}
                items={items.filter((item) => item.kind === kind)}
                partial={query.hasNextPage && kind === kinds.at(-1)}
              />
            ))
          )
        }
      </Loaded>
      <More query={query} />
    </Screen>
  );
}

function Section({ kind, items, partial }: { kind: Item["kind"]; items: Item[]; partial: boolean }) {
  const [heading, Icon, color] = KINDS[kind] ?? [spoken(kind), InboxIcon, "gray"];
  return (
    <Box component="section" aria-label={heading} mb="md">
      <Group gap={8} h={30} px="xs" bg="var(--sunken)" bdrs="md">
        <Icon color={`var(--mantine-color-${color}-6)`} />
        <Title order={2} fz="sm" fw={500}>
          {heading}
        </Title>
        <Text span c="dimmed">
          {items.length}
          {partial && "+"}
        </Text>
      </Group>
      {items.map((item) => (
        <InboxRow key={item.decision_id ?? item.task ?? kind} item={item} />
      ))}
    </Box>
  );
}
