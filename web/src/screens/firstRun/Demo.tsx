import { Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useNavigate } from "react-router";
import { answer, client } from "@/api/client";
import { Fields, Row } from "@/settings/parts/Form";

const TITLE = "The till undercharges. Make test.sh pass.";

export function Demo() {
  const navigate = useNavigate();
  const demo = useMutation({
    async mutationFn() {
      const made = await answer(client.POST("/demo"));
      return answer(client.POST("/tasks", { body: { ...made, title: TITLE, start: true } }));
    },
    onSuccess: ({ key }) => navigate(`/board?task=${key}`),
  });
  return (
    <Fields>
      <Row
        label="Or watch the demo"
        description="A scripted agent mends a small repository. It needs no key and no Docker."
      >
        <Button variant="default" leftSection={<Play />} loading={demo.isPending} onClick={() => demo.mutate()}>
          Run the demo
        </Button>
      </Row>
    </Fields>
  );
}
