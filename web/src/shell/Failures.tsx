import { Button } from "@mantine/core";
import { Compass, TriangleAlert } from "lucide-react";
import { Link, useRouteError } from "react-router";
import { Empty } from "@/ui/Empty";

export function NotFound() {
  return (
    <Empty icon={Compass} title="There is no such page">
      <Button component={Link} to="/board">
        Go to the board
      </Button>
    </Empty>
  );
}

/** Also what a page that was opened before an upgrade shows, when it asks for a script that is gone. */
export function Crash() {
  const hint = `${useRouteError()}. Reloading keeps what you have typed.`;
  return (
    <Empty icon={TriangleAlert} title="This page could not be shown" hint={hint}>
      <Button onClick={() => location.reload()}>Reload</Button>
    </Empty>
  );
}
