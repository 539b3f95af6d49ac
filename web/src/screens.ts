import {
  BookOpen,
  Bot,
  ChartColumn,
  Columns3,
  Inbox as InboxIcon,
  type LucideIcon,
  MessagesSquare,
  Settings2,
  Target,
} from "lucide-react";
import type { ComponentType } from "react";
import { Board } from "./board/Board";
import { InboxCount } from "./screens/inbox/useInbox";
import { later } from "./ui/later";

const Inbox = later(async () => (await import("./screens/inbox/Inbox")).Inbox);
const Chat = later(async () => (await import("./screens/chat/Chat")).Chat);
const Team = later(async () => (await import("./screens/team/Team")).Team);
const Objectives = later(async () => (await import("./screens/objectives/Objectives")).Objectives);
const Memory = later(async () => (await import("./screens/memory/Memory")).Memory);
const Usage = later(async () => (await import("./screens/usage/Usage")).Usage);
const Settings = later(async () => (await import("./settings/Settings")).Settings);

export interface ScreenEntry {
  /** It also gets every path below this one. */
  path: string;
  label: string;
  icon: LucideIcon;
  /** Pressed after G. */
  key: string;
  Component: ComponentType;
  /** Shown beside the label. */
  Count?: ComponentType;
}

/** The sidebar, the routes and the command palette are all made from this list. */
export const SCREENS: ScreenEntry[] = [
  { path: "/board", label: "Board", icon: Columns3, key: "b", Component: Board },
  { path: "/inbox", label: "Inbox", icon: InboxIcon, key: "i", Component: Inbox, Count: InboxCount },
  { path: "/chat", label: "Chat", icon: MessagesSquare, key: "c", Component: Chat },
  { path: "/team", label: "Team", icon: Bot, key: "t", Component: Team },
  { path: "/objectives", label: "Objectives", icon: Target, key: "o", Component: Objectives },
  { path: "/memory", label: "Memory", icon: BookOpen, key: "m", Component: Memory },
  { path: "/usage", label: "Usage", icon: ChartColumn, key: "u", Component: Usage },
  { path: "/settings", label: "Settings", icon: Settings2, key: ",", Component: Settings },
];
