import { Alert, Text } from "@mantine/core";
import { api } from "@/api/client";
import { WithCode } from "@/ui/WithCode";

/** What the doctor finds that would keep a first task from running, or run it with no isolation. */
export function Readiness() {
  const { data } = api.useQuery(
    "get",
    "/doctor",
    { params: { query: { probe: false } } },
    { refetchOnMount: "always", refetchOnWindowFocus: "always" },
  );
  return data?.checks
    .filter(({ name, verdict }) => verdict === "failed" || name === "sandbox")
    .map(({ name, verdict, detail, fix, worker }) => (
      <Alert key={`${worker} ${name}`} color={verdict === "failed" ? "red" : "yellow"} p="sm">
        <Text fw={600}>
          {worker && `${worker}: `}
          {name === "docker"
            ? `There is no sandbox, so your tasks will wait.${worker ? "" : " The demo needs none."}`
            : detail}
        </Text>
        <Text>
          {name === "docker" && `${detail} To mend it: `}
          <WithCode text={fix ?? ""} />
        </Text>
      </Alert>
    ));
}
