import { Button } from "@mantine/core";
import { Columns3 } from "lucide-react";
import { openNewTask } from "@/tasks/NewTask";
import { Empty } from "@/ui/Empty";
import { Screen } from "@/ui/Screen";

export function FirstRun() {
  return (
    <Screen title="Board">
      <Empty icon={Columns3} title="No tasks yet">
        <Button onClick={openNewTask}>New task</Button>
      </Empty>
    </Screen>
  );
}
