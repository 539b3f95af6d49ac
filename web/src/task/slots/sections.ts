import { PullRequests } from "@/pulls/PullRequests";
import { Attachments } from "../sections/Attachments";
import { Details } from "../sections/Details";
import { Relatives } from "../sections/Relatives";
import { Checks, Criteria, Description, LatestUpdate, Summary } from "../sections/texts";
import type { Panel } from "./types";

/** The column beside the conversation, in its default order. */
export const SECTIONS: Panel[] = [
  { id: "details", title: "Details", Body: Details },
  { id: "latest", title: "Latest update", Body: LatestUpdate, applies: (task) => !!task.latest_update },
  { id: "summary", title: "Summary", Body: Summary, applies: (task) => !!(task.summary || task.commit_message) },
  {
    id: "checks",
    title: "Checks",
    Body: Checks,
    applies: ({ checks }) => checks.length > 0,
    note: ({ checks }) => `${checks.filter(({ passed }) => passed).length} of ${checks.length} passed`,
  },
  { id: "pulls", title: "Pull requests", Body: PullRequests, applies: (task) => !!task.pull_requests },
  { id: "description", title: "Description", Body: Description },
  { id: "criteria", title: "Acceptance criteria", Body: Criteria },
  { id: "relatives", title: "Children and dependencies", Body: Relatives },
  { id: "attachments", title: "Attachments", Body: Attachments },
];
