import { Button, Text } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { answer, client, type Schemas } from "@/api/client";
import { fullTime } from "@/ui/format";
import { TaskLink } from "@/ui/TaskLink";
import { Panel } from "../parts/Page";
import { Table } from "../parts/Table";

function Outcome({ firing: { task, skipped } }: { firing: Schemas["FiringView"] }) {
  return task ? (
    <TaskLink task={task} />
  ) : (
    <Text c="dimmed">{skipped ? `Skipped. ${skipped}` : "A task that is deleted, or not shared with you"}</Text>
  );
}

export function Firings({ id }: { id: string }) {
  const query = useInfiniteQuery({
    queryKey: ["firings", id],
    queryFn: ({ pageParam: cursor }) =>
      answer(
        client.GET("/recurring-tasks/{recurring_id}/firings", {
          params: { path: { recurring_id: id }, query: { limit: 5, cursor } },
        }),
      ),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next ?? undefined,
  });
  // A firing that comes between two pages shifts the second by one.
  const firings = query.data?.pages.flatMap((page) => page.items).map((each) => [each.due_at, each] as const);
  return (
    <Panel title="Past firings">
      <Table
        query={{ data: firings && [...new Map(firings).values()], error: query.error }}
        rowKey={({ due_at }) => due_at}
        name={{ title: "When", cell: ({ due_at }) => fullTime(due_at), below: ({ by }) => by && `Run by ${by}` }}
        columns={[{ title: "Task", cell: (firing) => <Outcome firing={firing} /> }]}
        empty={{ icon: History, title: "It has not fired yet" }}
      />
      {query.hasNextPage && (
        <Button variant="subtle" color="gray" loading={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
          Show earlier ones
        </Button>
      )}
    </Panel>
  );
}
