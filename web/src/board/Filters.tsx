import { Button, Group, Popover, Select, Stack } from "@mantine/core";
import { ListFilter } from "lucide-react";
import { Link } from "react-router";
import { useAgents } from "@/api/directory";
import type { Card, CardFilter } from "@/api/tasks";
import { PRIORITIES } from "@/tasks/columns";
import { STATES } from "@/tasks/StateIcon";
import { useLinkHere, useParameter, useProjectId } from "@/ui/address";
import { spoken } from "@/ui/format";
import { SearchBox } from "@/ui/SearchBox";

export function useFilter(): CardFilter {
  return {
    project_id: useProjectId(),
    q: useParameter("q")[0],
    agent_id: useParameter("agent")[0],
    priority: useParameter<Card["priority"]>("priority")[0],
    state: useParameter<Card["state"]>("state")[0],
  };
}

export const isNarrowed = ({ q, agent_id, priority, state }: CardFilter) => !!(q || agent_id || priority || state);

export function Filters() {
  const { project_id, agent_id, priority, state } = useFilter();
  const agents = useAgents().data?.filter((agent) => !project_id || agent.project_ids.includes(project_id)) ?? [];
  const chosen = [agent_id, priority, state].filter(Boolean).length;
  const unfiltered = useLinkHere()({ agent: null, priority: null, state: null });
  return (
    <Group gap="xs" flex="1 1 12rem" justify="end" wrap="nowrap">
      <SearchBox label="Search by title or key" />
      <Popover position="bottom-end" shadow="md" width={240} trapFocus returnFocus>
        <Popover.Target>
          <Button variant={chosen ? "light" : "default"} leftSection={<ListFilter />} flex="none">
            Filter{chosen > 0 && ` · ${chosen}`}
          </Button>
        </Popover.Target>
        <Popover.Dropdown>
          <Stack gap="xs">
            <Choice name="agent" options={agents.map(({ id, name }) => ({ value: id, label: name }))} />
            <Choice name="priority" options={PRIORITIES} />
            <Choice name="state" options={STATES.map((value) => ({ value, label: spoken(value) }))} />
            {chosen > 0 && (
              <Button component={Link} to={unfiltered} variant="default">
                Clear filters
              </Button>
            )}
          </Stack>
        </Popover.Dropdown>
      </Popover>
    </Group>
  );
}

function Choice({ name, options }: { name: string; options: { value: string; label: string }[] }) {
  const [value, choose] = useParameter(name);
  return (
    <Select
      size="xs"
      label={spoken(name)}
      allowDeselect={false}
      comboboxProps={{ withinPortal: false }}
      data={[{ value: "", label: "Any" }, ...options]}
      value={value ?? ""}
      onChange={(picked) => choose(picked)}
    />
  );
}
