import {
  Bell,
  Bot,
  Folder,
  HardDrive,
  KeyRound,
  type LucideIcon,
  Repeat,
  ScrollText,
  Server,
  ShieldCheck,
  Stethoscope,
  UserRound,
  UsersRound,
  Wallet,
  Webhook,
} from "lucide-react";
import type { ComponentType } from "react";
import { NotificationSettings } from "@/notifications/NotificationSettings";
import { Storage } from "@/sandboxes/Storage";
import { Webhooks } from "@/webhooks/Webhooks";
import { Workers } from "@/workers/Workers";
import { Accounts } from "./accounts/Accounts";
import { Agents } from "./agents/Agents";
import { Permissions } from "./agents/Permissions";
import { Budgets } from "./budgets/Budgets";
import { Doctor } from "./Doctor";
import { Projects } from "./projects/Projects";
import { RecurringTasks } from "./recurring/RecurringTasks";
import { AuditLog } from "./users/AuditLog";
import { Profile } from "./users/Profile";
import { Users } from "./users/Users";

export interface Section {
  /** Below /settings/. It also gets every path below its own. */
  path: string;
  label: string;
  icon: LucideIcon;
  /** Only administrators see the sections under Administration. */
  group: "Personal" | "Workspace" | "Administration";
  Component: ComponentType;
}

export const SECTIONS: Section[] = [
  { path: "projects", label: "Projects", icon: Folder, group: "Workspace", Component: Projects },
  { path: "agents", label: "Agents", icon: Bot, group: "Workspace", Component: Agents },
  { path: "permissions", label: "Permissions", icon: ShieldCheck, group: "Workspace", Component: Permissions },
  { path: "accounts", label: "Accounts", icon: KeyRound, group: "Workspace", Component: Accounts },
  { path: "budgets", label: "Budgets", icon: Wallet, group: "Workspace", Component: Budgets },
  { path: "recurring", label: "Recurring tasks", icon: Repeat, group: "Workspace", Component: RecurringTasks },
  { path: "profile", label: "Profile", icon: UserRound, group: "Personal", Component: Profile },
  { path: "notifications", label: "Notifications", icon: Bell, group: "Personal", Component: NotificationSettings },
  { path: "users", label: "Users", icon: UsersRound, group: "Administration", Component: Users },
  { path: "webhooks", label: "Webhooks", icon: Webhook, group: "Administration", Component: Webhooks },
  { path: "audit-log", label: "Audit log", icon: ScrollText, group: "Administration", Component: AuditLog },
  { path: "workers", label: "Workers", icon: Server, group: "Administration", Component: Workers },
  { path: "storage", label: "Storage", icon: HardDrive, group: "Administration", Component: Storage },
  { path: "doctor", label: "Doctor", icon: Stethoscope, group: "Administration", Component: Doctor },
];
