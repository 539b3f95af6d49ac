import "react-diff-view/style/index.css";
import { Badge, Group, Text } from "@mantine/core";
import { useSet } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { FileDiff as FileDiffIcon } from "lucide-react";
import type { CSSProperties } from "react";
import { VList } from "virtua";
import { client } from "@/api/client";
import { everyItem } from "@/api/directory";
import diffClasses from "@/task/diff/Diff.module.css";
import { idOf } from "@/task/diff/DiffViewer";
import { FileDiff } from "@/task/diff/FileDiff";
import { patchesOf } from "@/task/diff/TaskDiff";
import type { OfTask } from "@/task/slots/types";
import { ChangeSize, Cost } from "@/tasks/Figures";
import { StateIcon } from "@/tasks/StateIcon";
import { Empty } from "@/ui/Empty";
import { counted } from "@/ui/format";
import { Loaded } from "@/ui/Loaded";
import { WinnerButton } from "./Marks";
import { useAgentName, useGroup, useJudgments, type Variant, type Group as Variants } from "./queries";
import classes from "./Variants.module.css";

/** A column for each variant, and a row for each file that any of them changed. */
export function Compare({ task }: OfTask) {
  return <Loaded query={useGroup(task.group_id)}>{(group) => <Columns group={group} />}</Loaded>;
}

const versionOf = ({ key, checkpoint }: Variant) => `${key} ${checkpoint}`;

function Columns({ group }: { group: Variants }) {
  const closed = useSet<string>();
  const path = { group_id: group.id };
  const query = useQuery({
    queryKey: ["compared", ...group.variants.map(versionOf).toSorted()],
    queryFn: () => everyItem((query) => client.GET("/groups/{group_id}/changes", { params: { path, query } })),
    meta: { refresh: "never" },
  });
  const several = new Set(query.data?.map((file) => file.repository)).size > 1;
  return (
    <div className={classes.scroller}>
      <div
        className={`${diffClasses.viewer} ${classes.compare}`}
        style={{ "--variants": group.variants.length } as CSSProperties}
      >
        <div className={`${classes.row} ${classes.heads}`}>
          {group.variants.map((variant) => (
            <Head key={variant.key} group={group} variant={variant} />
          ))}
        </div>
        <Loaded query={query}>
          {(files) =>
            files.length === 0 ? (
              <Empty icon={FileDiffIcon} title="No changes yet" hint="They are recorded at the end of each turn." />
            ) : (
              <VList data={files} className={classes.files} tabIndex={0} role="group" aria-label="Diffs side by side">
                {(file) => (
                  <div key={idOf(file)} className={classes.row}>
                    {group.variants.map((variant) => {
                      const [id, change] = [idOf(file), file.changes[variant.key]];
                      const label = several ? id : file.path;
                      return (
                        <section key={variant.key} aria-label={`${id} in ${variant.key}`}>
                          {change ? (
                            <FileDiff
                              file={change}
                              label={label}
                              source={{ name: versionOf(variant), patchOf: patchesOf(variant.key) }}
                              open={!closed.has(id)}
                              onToggle={() => closed.delete(id) || closed.add(id)}
                            />
                          ) : (
                            <Text className={classes.untouched} c="dimmed" truncate>
                              Leaves {label} as it was
                            </Text>
                          )}
                        </section>
                      );
                    })}
                  </div>
                )}
              </VList>
            )
          }
        </Loaded>
      </div>
    </div>
  );
}

function Head({ group, variant }: { group: Variants; variant: Variant }) {
  const ranked = useJudgments(group.id).data?.find(({ state, outdated }) => state === "done" && !outdated);
  const place = (ranked?.ranking.findIndex(({ task }) => task === variant.key) ?? -1) + 1;
  const failed = variant.checks.filter(({ passed }) => !passed).length;
  return (
    <div>
      <Group gap={6} wrap="nowrap" mih={26}>
        <StateIcon task={variant} />
        <Text fw={600} truncate>
          {useAgentName()(variant)}
        </Text>
        <Text c="dimmed" mr="auto" flex="none">
          {variant.key}
        </Text>
        <WinnerButton group={group} variant={variant} />
      </Group>
      <Group gap="2px 0.625rem" fz="xs" c="dimmed" mih={22}>
        {place > 0 && <Badge color={place === 1 ? "indigo" : "gray"}>Ranked {place}</Badge>}
        {variant.checks.length > 0 && (
          <Badge color={failed ? "red" : "green"}>
            {failed ? `${counted(failed, "check")} failed` : "Checks passed"}
          </Badge>
        )}
        {variant.changed_files ? <ChangeSize task={variant} /> : <span>No changes</span>}
        <Cost usage={variant.usage} />
      </Group>
    </div>
  );
}
