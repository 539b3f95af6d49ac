import { createBrowserRouter, Navigate, useParams } from "react-router";
import { SIGN_IN } from "./api/queries";
import { SCREENS } from "./screens";
import { Invitation } from "./screens/entrance/Invitation";
import { SignIn } from "./screens/entrance/SignIn";
import { Crash, NotFound } from "./shell/Failures";
import { Shell } from "./shell/Shell";
import { TaskView } from "./shell/TaskDrawer";
import { GroupPage } from "./variants/GroupPage";

function TaskPage() {
  const { key = "" } = useParams();
  return <TaskView key={key} taskKey={key} />;
}

export const router = createBrowserRouter([
  { path: SIGN_IN, Component: SignIn, ErrorBoundary: Crash },
  { path: "/invitation", Component: Invitation, ErrorBoundary: Crash },
  {
    Component: Shell,
    ErrorBoundary: Crash,
    children: [
      {
        ErrorBoundary: Crash,
        children: [
          { index: true, element: <Navigate to="/board" replace /> },
          ...SCREENS.map(({ path, Component }) => ({ path: `${path}/*`, Component })),
          { path: "/tasks/:key", Component: TaskPage },
          { path: "/groups/:id", Component: GroupPage },
          { path: "*", Component: NotFound },
        ],
      },
    ],
  },
]);
