import { Box, Button, Modal } from "@mantine/core";
import { Plus, Target } from "lucide-react";
import { client } from "@/api/client";
import { may } from "@/tasks/allowed";
import { useParameter, useProjectId } from "@/ui/address";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { More } from "@/ui/More";
import { Screen } from "@/ui/Screen";
import { SearchBox } from "@/ui/SearchBox";
import { useShownProjects } from "../projects";
import { usePages } from "../usePages";
import { Views } from "../Views";
import { EditObjective, NewObjective } from "./ObjectiveForm";
import { ObjectiveList } from "./ObjectiveList";

const NEW = "new";
const VIEWS: [string, string][] = [
  ["", "List"],
  ["pinned", "Pinned"],
  ["snoozed", "Snoozed"],
];
const EMPTY = {
  awake: {
    title: "No objectives",
    hint: "An objective keeps instructions to launch again and again. Write one, or save a task as one from its menu.",
  },
  searched: { title: "No objective fits", hint: "Try other words of its title, or another view." },
  pinned: { title: "Nothing here", hint: "Pin an objective to keep it here." },
  snoozed: {
    title: "Nothing here",
    hint: "A snoozed objective waits here, out of your other lists, until it returns.",
  },
};

export function Objectives() {
  const [[shown, show], project_id] = [useParameter("objective"), useProjectId()];
  const [[chosen], [q]] = [useParameter("view"), useParameter("q")];
  const view = chosen === "pinned" || chosen === "snoozed" ? chosen : undefined;
  const { items, query } = usePages(["objectives", view, project_id, q], (cursor, signal) =>
    client.GET("/objectives", { params: { query: { project_id, view, q, cursor, limit: 30 } }, signal }),
  );
  const writable = useShownProjects().projects.filter((project) => may(project, "tasks:create"));
  const close = () => show(null, true);
  const tools = (
    <>
      <Box flex="1 1 14rem">
        <Views label="Views" parameter="view" choices={VIEWS} />
      </Box>
      <SearchBox label="Search the objectives" />
      {writable.length > 0 && (
        <Button leftSection={<Plus />} onClick={() => show(NEW)}>
          New objective
        </Button>
      )}
    </>
  );
  return (
    <Screen title="Objectives" tools={tools}>
      <Loaded query={query}>
        {() =>
          items.length ? (
            <ObjectiveList objectives={items} reread={query.refetch} />
          ) : (
            <Empty icon={Target} {...EMPTY[q ? "searched" : (view ?? "awake")]} />
          )
        }
      </Loaded>
      <More query={query} />
      <Modal opened={!!shown} onClose={close} title={shown === NEW ? "New objective" : "Objective"} size="lg">
        {shown === NEW ? (
          <NewObjective projects={writable} onDone={close} />
        ) : (
          shown && <EditObjective key={shown} id={shown} onDone={close} />
        )}
      </Modal>
    </Screen>
  );
}
