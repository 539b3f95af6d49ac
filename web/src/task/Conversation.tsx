import { MessagesSquare, ScrollText } from "lucide-react";
import { use } from "react";
import { Empty } from "@/ui/Empty";
import { LandingNotice } from "./landing/LandingNotice";
import { Covered } from "./place";
import { Queue, Scheduled } from "./reply/FollowUpLists";
import { ReplyBox } from "./reply/ReplyBox";
import { Standing } from "./reply/Standing";
import type { OfTask } from "./slots/types";
import classes from "./Task.module.css";
import { Transcript } from "./transcript/Transcript";

export function Conversation({ task }: OfTask) {
  const empty = (
    <Empty
      icon={MessagesSquare}
      title="No conversation yet"
      hint="What the agent says and does shows here as it happens."
    />
  );
  return (
    <>
      <Transcript taskKey={task.key} live={!use(Covered)} empty={empty} />
      <div className={classes.dock}>
        <Standing task={task} />
        {task.landing?.state !== "landed" && task.column !== "in_progress" && <LandingNotice task={task} />}
        <Queue task={task} />
        <ReplyBox task={task} />
        <Scheduled task={task} />
      </div>
    </>
  );
}

export function Thread({ task }: OfTask) {
  const empty = (
    <Empty
      icon={MessagesSquare}
      title="Nothing in the thread"
      hint="Reports, notes, comments and who did what show here."
    />
  );
  return (
    <>
      <Transcript taskKey={task.key} view="thread" empty={empty} />
      <div className={classes.dock}>
        <ReplyBox task={task} initialMode="note" />
      </div>
    </>
  );
}

export function Logs({ task }: OfTask) {
  const empty = <Empty icon={ScrollText} title="No logs" hint="Set-up, output and tool calls show here." />;
  return <Transcript taskKey={task.key} view="logs" empty={empty} />;
}
