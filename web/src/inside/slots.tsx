import { Menu } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { CodeXml, Save } from "lucide-react";
import { lazy } from "react";
import { answer, api, client, ofTask } from "@/api/client";
import type { Task } from "@/api/tasks";
import type { OfTask, Panel } from "@/task/slots/types";
import { may } from "@/tasks/allowed";
import { later } from "@/ui/later";
import { showDone } from "@/ui/toasts";

const hasSandbox = (task: Task) => task.sandbox_life.state !== "none";

export const INSIDE_PANES: Panel[] = [
  {
    id: "files",
    title: "Files",
    Body: later(async () => (await import("./Files")).Files),
    wide: true,
    applies: hasSandbox,
  },
  {
    id: "terminal",
    title: "Terminal",
    // It is large, and of no use during an outage.
    Body: lazy(async () => ({ default: (await import("./TerminalPane")).TerminalPane })),
    wide: true,
    applies: (task) => hasSandbox(task) && may(task, "tasks:terminal"),
  },
  { id: "app", title: "App", Body: later(async () => (await import("./AppPane")).AppPane), applies: hasSandbox },
];

const LOOK_MS = 500;

async function openEditor(key: string) {
  const { url } = await answer(client.POST("/tasks/{key}/editor", ofTask(key)));
  const read = async () => (await answer(client.GET("/tasks/{key}", ofTask(key)))).sandbox_life;
  let life = await read();
  if (life.state === "starting") showDone("VS Code opens once the sandbox is ready.");
  while (life.state === "starting") {
    await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
    life = await read();
  }
  if (life.state !== "running") throw new Error(life.note ?? "The sandbox was stopped as it started.");
  location.assign(url);
}

export function EditorItem({ task }: OfTask) {
  const editor = useMutation({ mutationFn: openEditor });
  const save = api.useMutation("post", "/tasks/{key}/sandbox/save");
  return (
    hasSandbox(task) &&
    may(task, "tasks:execute") && (
      <>
        <Menu.Item leftSection={<CodeXml />} onClick={() => editor.mutate(task.key)}>
          Open in VS Code
        </Menu.Item>
        {task.sandbox_life.stops_at && (
          <Menu.Item leftSection={<Save />} onClick={() => save.mutate(ofTask(task.key))}>
            Add edits to the diff
          </Menu.Item>
        )}
      </>
    )
  );
}
