import { Group, NativeSelect, Text } from "@mantine/core";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { answer, api, client, type Schemas } from "@/api/client";
import { useParameter } from "@/ui/address";
import { fullTime, nearTime, spoken } from "@/ui/format";
import { More } from "@/ui/More";
import { Page } from "../parts/Page";
import { Table } from "../parts/Table";
import { useUsers } from "./Users";

export function AuditLog() {
  const [[kind, setKind], [actor_id, setActor]] = [useParameter("kind"), useParameter("user")];
  const users = useUsers().data ?? [];
  const log = useInfiniteQuery({
    queryKey: ["audit-log", kind, actor_id],
    queryFn: ({ pageParam: cursor, signal }) =>
      answer(client.GET("/audit-log", { params: { query: { kind, actor_id, cursor, limit: 50 } }, signal })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next ?? undefined,
    placeholderData: keepPreviousData,
  });
  const kinds = api.useQuery("get", "/audit-log/kinds").data?.items ?? [];
  return (
    <Page title="Audit log" hint="Sign-ins, and every change of access, secrets, accounts and settings.">
      <Group gap="xs">
        <NativeSelect
          size="xs"
          aria-label="Kind"
          value={kind ?? ""}
          data={[{ value: "", label: "Everything" }, ...kinds.map((value) => ({ value, label: spoken(value) }))]}
          onChange={(event) => setKind(event.target.value)}
        />
        <NativeSelect
          size="xs"
          aria-label="By"
          value={actor_id ?? ""}
          data={[{ value: "", label: "By anyone" }, ...users.map(({ id, name }) => ({ value: id, label: name }))]}
          onChange={(event) => setActor(event.target.value)}
        />
      </Group>
      <Table
        query={{ data: log.data?.pages.flatMap((page) => page.items), error: log.error }}
        rowKey={({ id }) => id}
        name={{
          title: "What",
          cell: headline,
          below: details,
        }}
        columns={[
          { title: "By", cell: ({ actor, address }) => actor ?? (address ? "A stranger" : "Stoker") },
          { title: "From", wide: true, cell: ({ address }) => address },
          {
            title: "When",
            cell: ({ at }) => (
              <Text component="time" dateTime={at} title={fullTime(at)} inherit style={{ whiteSpace: "nowrap" }}>
                {nearTime(at)}
              </Text>
            ),
          },
        ]}
        empty={{ icon: ScrollText, title: "No such entries" }}
      />
      <More query={log} />
    </Page>
  );
}

function headline({ kind, action, subject }: Schemas["AuditEntryView"]) {
  const what = kind !== "session" ? `${kind} ${action}` : action === "refused" ? "sign-in refused" : action;
  return `${spoken(what)}: ${subject}`;
}

const details = (entry: Schemas["AuditEntryView"]) =>
  Object.entries(entry.details)
    .map(([name, text]) => `${spoken(name)}: ${text}`)
    .join(" · ");
