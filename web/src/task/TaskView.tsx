import { CloseButton, Group, Title } from "@mantine/core";
import { useTask } from "@/api/tasks";
import { ControlButtons } from "@/tasks/controls";
import { Loaded } from "@/ui/Loaded";

interface Props {
  taskKey: string;
  /** Given in the drawer. */
  onClose?: () => void;
}

export function TaskView({ taskKey, onClose }: Props) {
  return (
    <Loaded query={useTask(taskKey)}>
      {(task) => (
        <Group p="md">
          <Title order={2}>{task.title}</Title>
          <ControlButtons task={task} />
          {onClose && <CloseButton onClick={onClose} />}
        </Group>
      )}
    </Loaded>
  );
}
