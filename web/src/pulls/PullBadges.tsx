import { Badge } from "@mantine/core";
import { GitMerge, GitPullRequest, GitPullRequestClosed, GitPullRequestDraft } from "lucide-react";
import { Fragment } from "react";
import type { Schemas } from "@/api/client";

type Pull = Schemas["Pull"];
type Label = readonly [text: string, color: string];

const STATES = {
  open: [GitPullRequest, "green"],
  draft: [GitPullRequestDraft, "gray"],
  merged: [GitMerge, "violet"],
  closed: [GitPullRequestClosed, "gray"],
} as const;
const CI: Partial<Record<Pull["ci"], Label>> = {
  pending: ["CI running", "yellow"],
  passed: ["CI passed", "green"],
  failed: ["CI failed", "red"],
};
const MERGING: Partial<Record<Pull["mergeability"], Label>> = {
  mergeable: ["Can merge", "gray"],
  blocked: ["Merge blocked", "gray"],
  behind: ["Behind its base", "orange"],
  conflicting: ["Conflicts with its base", "red"],
};

export const isOpen = ({ state }: Pull) => state === "open" || state === "draft";

function labelsOf(pull: Pull): Label[] {
  if (pull.trouble) return [["May be out of date", "orange"]];
  return isOpen(pull) ? [CI[pull.ci], MERGING[pull.mergeability]].filter((label) => !!label) : [];
}

export function PullBadges({ pulls }: { pulls: Pull[] | null }) {
  return pulls?.map((pull) => {
    const [Icon, color] = STATES[pull.state];
    return (
      <Fragment key={pull.repository}>
        <Badge
          component="a"
          href={/^https?:/.test(pull.url) ? pull.url : undefined}
          target="_blank"
          rel="noreferrer"
          draggable={false}
          color={color}
          leftSection={<Icon />}
          style={{ cursor: "pointer" }}
        >
          {pulls.length > 1 && pull.repository}#{pull.number} {pull.state}
        </Badge>
        {labelsOf(pull).map(([text, shade]) => (
          <Badge key={text} color={shade} title={pull.trouble ?? undefined}>
            {text}
          </Badge>
        ))}
      </Fragment>
    );
  });
}
