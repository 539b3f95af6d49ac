import { Button, Group } from "@mantine/core";
import { Plus } from "lucide-react";
import { Link, useLocation } from "react-router";
import { useProjects } from "@/api/directory";
import { useCards } from "@/api/tasks";
import { ImportButton } from "@/packages/dialogs";
import { useMayCreate } from "@/tasks/allowed";
import { openNewTask } from "@/tasks/NewTask";
import { later } from "@/ui/later";
import { Screen } from "@/ui/Screen";
import { BulkActions } from "./BulkActions";
import { Columns } from "./Columns";
import { Filters, useFilter } from "./Filters";
import { Rows } from "./Rows";
import { SelectionProvider } from "./selection";
import { VIEWS } from "./views";

const FirstRun = later(async () => (await import("@/screens/FirstRun")).FirstRun);

export function Board() {
  const { pathname, search } = useLocation();
  const shown = VIEWS.find(({ path }) => path === pathname) ?? VIEWS[0];
  const filter = { ...useFilter(), view: shown.view };
  const any = useCards({ view: "all", limit: 1 });
  const [projects, mayCreate] = [useProjects(), useMayCreate()];
  if (projects.data && any.query.data && any.cards.length === 0) return <FirstRun />;

  const tools = (
    <>
      <Group component="nav" aria-label="Views" gap={2}>
        {VIEWS.map(({ path, label }) => (
          <Button
            key={path}
            component={Link}
            to={{ pathname: path, search }}
            size="compact-sm"
            color="gray"
            variant={path === shown.path ? "light" : "subtle"}
            aria-current={path === shown.path ? "page" : undefined}
          >
            {label}
          </Button>
        ))}
      </Group>
      <Filters />
      <ImportButton />
      {mayCreate && (
        <Button leftSection={<Plus />} onClick={openNewTask}>
          New task
        </Button>
      )}
    </>
  );
  return (
    <Screen title="Board" tools={tools} layout="full">
      <SelectionProvider key={`${shown.path} ${filter.project_id}`}>
        {shown === VIEWS[0] ? <Columns filter={filter} /> : <Rows filter={filter} view={shown} />}
        <BulkActions />
      </SelectionProvider>
    </Screen>
  );
}
