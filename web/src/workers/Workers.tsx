import { Badge, Menu } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Server } from "lucide-react";
import { api, client, type Schemas } from "@/api/client";
import { everyItem } from "@/api/directory";
import { Page } from "@/settings/parts/Page";
import { Table } from "@/settings/parts/Table";
import { Ago } from "@/ui/Ago";
import { confirm } from "@/ui/confirm";
import { spoken } from "@/ui/format";

const COLOURS = { ready: "green", draining: "yellow", silent: "red", forgotten: "gray" } as const;
const IF_FORGOTTEN =
  "Its tasks go on elsewhere, from their last checkpoints. If it is only cut off, each of them gets a second agent.";

export function Workers() {
  const workers = useQuery({
    queryKey: ["workers"],
    queryFn: () => everyItem((query) => client.GET("/workers", { params: { query } })),
  });
  const drain = api.useMutation("post", "/workers/{worker_id}/drain");
  const enable = api.useMutation("post", "/workers/{worker_id}/enable");
  const forget = api.useMutation("post", "/workers/{worker_id}/forget");
  const menu = ({ id, name, state, draining }: Schemas["WorkerView"]) => {
    const params = { path: { worker_id: id } };
    return (
      state !== "forgotten" && (
        <>
          {draining ? (
            <Menu.Item onClick={() => enable.mutate({ params })}>Take tasks again</Menu.Item>
          ) : (
            <Menu.Item onClick={() => drain.mutate({ params })}>Drain</Menu.Item>
          )}
          {state === "silent" && (
            <Menu.Item
              color="red"
              onClick={() => confirm(`Is ${name} off?`, IF_FORGOTTEN, "Forget", () => forget.mutate({ params }))}
            >
              Forget…
            </Menu.Item>
          )}
        </>
      )
    );
  };
  return (
    <Page title="Workers" hint="The machines that run sandboxes. A task stays with the one that has its sandbox.">
      <Table
        query={workers}
        rowKey={({ id }) => id}
        name={{ title: "Worker", cell: ({ name }) => name, below: ({ url }) => url }}
        columns={[
          { title: "State", cell: ({ state }) => <Badge color={COLOURS[state]}>{spoken(state)}</Badge> },
          { title: "Turns", cell: ({ turns, capacity }) => `${turns} of ${capacity}` },
          { title: "Sandboxes", wide: true, cell: ({ sandboxes }) => sandboxes },
          { title: "Checked in", wide: true, cell: ({ seen_at }) => <Ago time={seen_at} /> },
        ]}
        menu={menu}
        empty={{ icon: Server, title: "No workers", hint: "Run `stoker worker` to have tasks start." }}
      />
    </Page>
  );
}
