import { useQuery } from "@tanstack/react-query";
import { FileDiff } from "lucide-react";
import type { ComponentProps } from "react";
import { client } from "@/api/client";
import { everyItem } from "@/api/directory";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import type { OfTask } from "../slots/types";
import { DiffViewer } from "./DiffViewer";
import type { Source } from "./FileDiff";

type Props = OfTask & Omit<ComponentProps<typeof DiffViewer>, "files" | "name" | "patchOf">;

export const versionOf = ({ key, checkpoint, bases }: OfTask["task"]) =>
  `${key} ${checkpoint} ${bases?.map((base) => base.commit)}`;

export const patchesOf =
  (key: string): Source["patchOf"] =>
  async (file, signal) => {
    const params = { path: { key }, query: { repository: file.repository, path: file.path } };
    return (await client.GET("/tasks/{key}/diff", { params, signal, parseAs: "stream" })).response;
  };

export function TaskDiff({ task, ...viewer }: Props) {
  const [path, name] = [{ key: task.key }, versionOf(task)];
  const query = useQuery({
    queryKey: ["changes", name],
    queryFn: () => everyItem((query) => client.GET("/tasks/{key}/changes", { params: { path, query } })),
    meta: { refresh: "never" },
  });
  return (
    <Loaded query={query}>
      {(files) =>
        files.length === 0 ? (
          <Empty icon={FileDiff} title="No changes" hint="They are recorded at the end of each turn." />
        ) : (
          <DiffViewer {...viewer} files={files} name={name} patchOf={patchesOf(task.key)} />
        )
      }
    </Loaded>
  );
}
