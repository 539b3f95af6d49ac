import { Button } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { client } from "@/api/client";
import { everyItem, type Project } from "@/api/directory";
import { bytes, counted, nearTime } from "@/ui/format";
import { Row } from "../../parts/Form";

const PATH = "/projects/{project_id}/setups";

export function KeptSetups({ project }: { project: Project }) {
  const path = { project_id: project.id };
  const { data: kept = [], refetch } = useQuery({
    queryKey: ["setups", project.id],
    queryFn: () => everyItem((query) => client.GET(PATH, { params: { path, query } })),
  });
  const forgetting = useMutation({
    mutationFn: () => client.DELETE(PATH, { params: { path } }),
    onSuccess: () => refetch(),
  });
  const size = bytes(kept.reduce((sum, each) => sum + each.bytes, 0));
  const description = kept[0]
    ? `${counted(kept.length, "result")}, ${size}, last used ${nearTime(kept[0].used_at)}.`
    : "None. The next task runs set-up.";
  return (
    <Row label="Kept results" description={description}>
      <Button variant="default" disabled={!kept[0]} loading={forgetting.isPending} onClick={() => forgetting.mutate()}>
        Forget
      </Button>
    </Row>
  );
}
