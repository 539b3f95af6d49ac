import { Navigate, useParams } from "react-router";
import { Loaded } from "@/ui/Loaded";
import { useGroup } from "./queries";

/** A group's link opens its winner, or else its first variant, with all of them side by side. */
export function GroupPage() {
  return (
    <Loaded query={useGroup(useParams().id ?? null)}>
      {({ variants }) => {
        const first = variants.find(({ pick }) => pick === "winner") ?? variants[0];
        return <Navigate to={`/tasks/${first?.key}#pane=compare`} replace />;
      }}
    </Loaded>
  );
}
