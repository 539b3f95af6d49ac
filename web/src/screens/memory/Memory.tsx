import { Box, Button, Select } from "@mantine/core";
import { BookOpen, Plus, SearchX } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { client, type Routes } from "@/api/client";
import type { Project } from "@/api/directory";
import { useLinkHere, useParameter, useProjectId } from "@/ui/address";
import { Empty } from "@/ui/Empty";
import { Loaded } from "@/ui/Loaded";
import { More } from "@/ui/More";
import { Screen } from "@/ui/Screen";
import { SearchBox } from "@/ui/SearchBox";
import { Composer } from "../Composer";
import { useShownProjects } from "../projects";
import { usePages } from "../usePages";
import { Views } from "../Views";
import { Entry } from "./Entry";

type Filter = NonNullable<Routes["/memory"]["get"]["parameters"]["query"]>;

const SHOWN: [value: string, label: string, Filter][] = [
  ["", "All", {}],
  ["decisions", "Decisions", { kind: "decision" }],
  ["proposed", "Proposed", { state: "proposed" }],
  ["rejected", "Rejected", { state: "rejected" }],
  ["summaries", "Summaries", { kind: "summary" }],
  ["reviews", "Review notes", { kind: "review" }],
];

export function Memory() {
  const [[show], [words], project_id] = [useParameter("show"), useParameter("q"), useProjectId()];
  const q = words?.trim() || undefined;
  const filter = { ...SHOWN.find(([value]) => value === show)?.[2], q };
  const { items, query } = usePages(["memory", project_id, filter], (cursor, signal) =>
    client.GET("/memory", { params: { query: { ...filter, project_id, cursor, limit: 30 } }, signal }),
  );
  const writable = useShownProjects().projects.filter(({ allowed }) => allowed.includes("tasks:create"));
  const [adding, setAdding] = useState(false);

  const tools = (
    <>
      <Box miw={0} flex="1 1 20rem">
        <Views label="Kinds" parameter="show" choices={SHOWN.map(([value, label]) => [value, label])} />
      </Box>
      <SearchBox label="Search the memory" />
      {writable.length > 0 && (
        <Button leftSection={<Plus />} disabled={adding} onClick={() => setAdding(true)}>
          New decision
        </Button>
      )}
    </>
  );
  const empty =
    q || show ? (
      <Empty icon={SearchX} title="Nothing fits" hint="Try other words, or another kind." />
    ) : (
      <Empty
        icon={BookOpen}
        title="Nothing is remembered yet"
        hint="Summaries of finished work, review notes and decisions gather here. Agents are told those that bear on their task."
      />
    );
  return (
    <Screen title="Memory" tools={tools}>
      {adding && <NewDecision projects={writable} onClose={() => setAdding(false)} />}
      <Loaded query={query}>
        {() => (items.length ? items.map((entry) => <Entry key={entry.id} entry={entry} />) : empty)}
      </Loaded>
      <More query={query} />
    </Screen>
  );
}

function NewDecision({ projects, onClose }: { projects: Project[]; onClose: () => void }) {
  const [chosen, choose] = useState<string | null>(null);
  const [navigate, linkHere] = [useNavigate(), useLinkHere()];
  const project = projects.find(({ id }) => id === chosen) ?? projects[0];
  if (!project) return null;
  const path = { project_id: project.id };

  async function send(text: string) {
    await client.POST("/projects/{project_id}/memory", { params: { path }, body: { text } });
    navigate(linkHere({ q: null, show: "decisions" }));
  }

  return (
    <Box mb="sm">
      <Composer
        draft="decision"
        label="Decision"
        placeholder={`What every later task in ${project.name} should know`}
        ways={[{ label: "Add", send }]}
        onClose={onClose}
      >
        {projects.length > 1 && (
          <Select
            size="xs"
            aria-label="Project of the decision"
            allowDeselect={false}
            data={projects.map(({ id, name }) => ({ value: id, label: name }))}
            value={project.id}
            onChange={choose}
          />
        )}
      </Composer>
    </Box>
  );
}
