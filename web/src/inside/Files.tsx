import { Anchor, Breadcrumbs, Button, Text, UnstyledButton } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { CornerLeftUp, Download, File, FileQuestion, FileSymlink, Folder, FolderX, Play } from "lucide-react";
import { API, ApiError, api, ofTask, type Schemas } from "@/api/client";
import { useGoTo, usePlace } from "@/task/place";
import type { OfTask } from "@/task/slots/types";
import { may } from "@/tasks/allowed";
import { Empty } from "@/ui/Empty";
import { bytes } from "@/ui/format";
import { Waiting } from "@/ui/Loaded";
import { FileContent } from "./FileContent";
import classes from "./Inside.module.css";

type Found = Schemas["Found"];

const ICONS = { folder: Folder, file: File, link: FileSymlink, other: FileQuestion };
const parentOf = (path: string) => path.slice(0, path.lastIndexOf("/")) || "/";

const useFound = (key: string, path: string | undefined) =>
  api.useQuery(
    "get",
    "/tasks/{key}/files",
    { params: { path: { key }, query: { path } } },
    { enabled: !!path, placeholderData: keepPreviousData },
  );

export function Files({ task }: OfTask) {
  const [path] = usePlace("path");
  const goTo = useGoTo();
  const open = (next: string | null) => goTo({ path: next, line: null });
  const { data: found, error } = useFound(task.key, path ?? ".");
  const isFolder = found?.kind === "folder";
  const around = useFound(task.key, found && (isFolder ? found.path : parentOf(found.path))).data;
  const start = api.useMutation("post", "/tasks/{key}/sandbox/start");

  if (error instanceof ApiError && error.status > 0) {
    const absent = task.sandbox_life.state === "removed" || task.sandbox_life.state === "starting";
    return (
      <Empty
        icon={FolderX}
        title={error.status === 404 ? `Cannot open ${path}` : "No files to show"}
        hint={error.message}
      >
        {error.status === 404 && (
          <Button variant="default" onClick={() => open(null)}>
            Show the workspace
          </Button>
        )}
        {absent && may(task, "tasks:execute") && (
          <Button
            leftSection={<Play />}
            loading={task.sandbox_life.state === "starting"}
            onClick={() => start.mutate(ofTask(task.key))}
          >
            Start the sandbox
          </Button>
        )}
      </Empty>
    );
  }
  if (!found) return <Waiting />;

  const address = `${API}/tasks/${task.key}/files/content?${new URLSearchParams({ path: found.path })}`;
  const folder = isFolder ? found : around;
  return (
    <>
      <div className={classes.bar}>
        <Crumbs path={found.path} open={open} />
        {found.kind === "file" && (
          <>
            <Text c="dimmed" size="xs">
              {bytes(found.size ?? 0)}
            </Text>
            <Button component="a" href={address} download variant="default" size="xs" leftSection={<Download />}>
              Download
            </Button>
          </>
        )}
      </div>
      <div className={classes.columns}>
        <nav className={classes.entries} aria-label="Files" data-alone={isFolder || undefined}>
          {folder && <Entries folder={folder} current={found.path} open={open} />}
        </nav>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls it */}
        <section key={found.path} className={classes.content} aria-label="The file" tabIndex={0}>
          {isFolder ? (
            <Empty icon={File} title="Choose a file" hint="These are the sandbox's files as they are now." />
          ) : (
            <FileContent found={found} address={address} />
          )}
        </section>
      </div>
    </>
  );
}

function Crumbs({ path, open }: { path: string; open: (path: string) => void }) {
  const names = path === "/" ? [""] : path.split("/");
  return (
    <Breadcrumbs flex={1} miw={0} separatorMargin={6} style={{ flexWrap: "wrap", rowGap: 6 }}>
      {names.map((name, index) => {
        const place = names.slice(0, index + 1).join("/") || "/";
        return place === path ? (
          <Text key={place} fw={600}>
            {name || "Sandbox"}
          </Text>
        ) : (
          <Anchor key={place} component="button" c="dimmed" onClick={() => open(place)}>
            {name || "Sandbox"}
          </Anchor>
        );
      })}
    </Breadcrumbs>
  );
}

function Entries({ folder, current, open }: { folder: Found; current: string; open: (path: string) => void }) {
  const { path, entries = [], cut } = folder;
  return (
    <>
      {path !== "/" && (
        <UnstyledButton aria-label="Up one folder" onClick={() => open(parentOf(path))}>
          <CornerLeftUp />
          <span>..</span>
        </UnstyledButton>
      )}
      {entries.map(({ name, kind, size }) => {
        const [Icon, place] = [ICONS[kind], `${path === "/" ? "" : path}/${name}`];
        return (
          <UnstyledButton key={name} title={name} aria-current={place === current} onClick={() => open(place)}>
            <Icon />
            <span>{name}</span>
            {kind === "file" && <small>{bytes(size)}</small>}
          </UnstyledButton>
        );
      })}
      {(cut || !entries.length) && (
        <Text c="dimmed" size="xs" p="xs">
          {cut ? `Only ${entries.length.toLocaleString()} of its entries are listed.` : "This folder is empty."}
        </Text>
      )}
    </>
  );
}
