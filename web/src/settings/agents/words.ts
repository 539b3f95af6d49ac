import type { Schemas } from "@/api/client";

export const PROVIDERS: Record<Schemas["Provider"], { label: string; hint: string }> = {
  "claude-code": { label: "Claude Code", hint: "The Claude Code CLI, in the sandbox." },
  codex: { label: "Codex", hint: "The Codex CLI, in the sandbox." },
  anthropic: { label: "Anthropic API", hint: "Stoker's own loop, on the Messages API." },
  openai: { label: "OpenAI API", hint: "Stoker's own loop, on OpenAI or a compatible server." },
  acp: { label: "ACP agent", hint: "A command that speaks the Agent Client Protocol." },
  command: { label: "Command", hint: "Any command, with the prompt on its standard input." },
  demo: { label: "Demo", hint: "A script in place of a model. It needs no key." },
};

export const PERMISSIONS = [
  { name: "read", label: "Read", hint: "Files in the workspace." },
  { name: "write", label: "Write", hint: "Files in the workspace." },
  { name: "shell", label: "Shell", hint: "Run commands in the sandbox." },
  { name: "network", label: "Network", hint: "Reach the internet from the sandbox." },
] as const;
