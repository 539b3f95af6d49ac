import { Textarea } from "@mantine/core";
import { useNavigate } from "react-router";
import { client } from "@/api/client";
import type { Agent, Project } from "@/api/directory";
import { Fields, Form } from "@/settings/parts/Form";
import { useForm } from "@/settings/parts/useForm";
import { withTask } from "@/ui/address";

export function TaskStep({ project, agent }: { project: Project; agent: Agent }) {
  const navigate = useNavigate();
  const form = useForm({
    id: "first-task",
    saved: { text: "" },
    send: ({ values: { text } }) =>
      client.POST("/agents/{agent_id}/tasks", {
        params: { path: { agent_id: agent.id } },
        body: { text, project_id: project.id },
      }),
    onDone: ({ key }) => navigate(withTask(key)),
  });
  return (
    <Form form={form} submit="Start task">
      <Fields>
        <Textarea
          label={`What should ${agent.name} do?`}
          description="The first line becomes the title."
          required
          autosize
          minRows={3}
          maxRows={14}
          {...form.text("text")}
        />
      </Fields>
    </Form>
  );
}
