import { Box, Button, Text } from "@mantine/core";
import { useMediaQuery } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { Bot } from "lucide-react";
import { Link, Navigate, NavLink, useParams } from "react-router";
import { client } from "@/api/client";
import { everyItem, useAdministrator, useAgent } from "@/api/directory";
import { useLinkTo, useParameter, useProjectId } from "@/ui/address";
import { Empty } from "@/ui/Empty";
import { Face } from "@/ui/Face";
import { Loaded } from "@/ui/Loaded";
import { PHONE } from "@/ui/phone";
import { Screen } from "@/ui/Screen";
import { AgentPane } from "./AgentPane";
import { StateBadge, type Teammate } from "./StateBadge";
import classes from "./Team.module.css";

function useTeam() {
  const project_id = useProjectId();
  return useQuery({
    queryKey: ["team", project_id],
    queryFn: () => everyItem((page) => client.GET("/team", { params: { query: { project_id, ...page } } })),
    // An error gives way to idle with no change that the pulse would tell of.
    refetchInterval({ state }) {
      const ends = state.data?.flatMap(({ until }) => (until ? Date.parse(until) : [])) ?? [];
      return ends.length > 0 && Math.max(Math.min(...ends) - Date.now(), 1000);
    },
  });
}

export function Team() {
  const query = useTeam();
  return (
    <Screen title="Team" layout="full">
      <Loaded query={query}>{(team) => (team.length ? <Panes team={team} /> : <NoAgents />)}</Loaded>
    </Screen>
  );
}

function Panes({ team }: { team: Teammate[] }) {
  const [id, linkTo, [task]] = [useParams()["*"], useLinkTo(), useParameter("task")];
  const phone = useMediaQuery(PHONE, false, { getInitialValueInEffect: false });
  const chosen = team.find((mate) => mate.agent_id === id);
  if (!chosen && !phone) {
    const first = team.find((mate) => mate.state !== "idle") ?? team[0];
    return <Navigate to={linkTo(`/team/${first?.agent_id}`, { task })} replace />;
  }
  return (
    <div className={classes.team}>
      {!(phone && chosen) && (
        <nav aria-label="Agents" className={classes.list}>
          {team.map((mate) => (
            <Row key={mate.agent_id} mate={mate} />
          ))}
        </nav>
      )}
      {chosen && <AgentPane key={chosen.agent_id} mate={chosen} />}
    </div>
  );
}

function Row({ mate }: { mate: Teammate }) {
  const agent = useAgent(mate.agent_id);
  return (
    <NavLink to={useLinkTo()(`/team/${mate.agent_id}`)} className={classes.agent}>
      <Face name={mate.name} size={28} />
      <Box miw={0} flex={1}>
        <Text fw={500} truncate>
          {mate.name}
        </Text>
        <Text size="xs" c="dimmed" truncate>
          {mate.tasks.join(", ") || agent?.role || agent?.provider}
        </Text>
      </Box>
      <StateBadge mate={mate} />
    </NavLink>
  );
}

function NoAgents() {
  const administrator = useAdministrator();
  const linkTo = useLinkTo();
  const hint = `Each agent's state and transcript appear here.${administrator ? "" : " An administrator adds agents."}`;
  return (
    <Empty icon={Bot} title="No agents yet" hint={hint}>
      {administrator && (
        <Button component={Link} to={linkTo("/settings/agents/new")}>
          New agent
        </Button>
      )}
    </Empty>
  );
}
