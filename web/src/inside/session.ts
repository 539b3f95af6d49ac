/** A task's terminal. It outlives its pane, so that a look at another tab does not end the shell. */

import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { API } from "@/api/client";

export interface Standing {
  state: "waiting" | "open" | "ended" | "refused";
  text: string | null;
}

const CONNECTING: Standing = { state: "waiting", text: "Connecting." };
const BROKEN: Standing = { state: "ended", text: "The connection broke off, and the shell with it." };

class Session {
  standing = CONNECTING;
  private readonly element = document.createElement("div");
  private readonly fitter = new FitAddon();
  private readonly listeners = new Set<() => void>();
  private socket?: WebSocket;
  private readonly screen = new Terminal({
    fontSize: 13,
    lineHeight: 1.2,
    fontFamily: getComputedStyle(document.body).getPropertyValue("--mantine-font-family-monospace"),
    scrollback: 10_000,
    minimumContrastRatio: 4.5,
    theme: { background: "#111214", foreground: "#e3e4e8" },
  });

  constructor(private readonly key: string) {
    this.screen.loadAddon(this.fitter);
    this.screen.onData((typed) => this.send(new TextEncoder().encode(typed)));
    this.screen.onBinary((typed) => this.send(Uint8Array.from(typed, (each) => each.charCodeAt(0))));
    this.screen.onResize(() => this.sendSize());
    // The keyboard's way out.
    this.screen.attachCustomKeyEventHandler(({ key, shiftKey }) => !(shiftKey && key === "Tab"));
  }

  /** A ref for the element that shows it. */
  showIn = (parent: HTMLElement | null) => {
    if (!parent) return;
    parent.append(this.element);
    if (!this.screen.element) {
      this.screen.open(this.element);
      // Escape is the shell's, and must not close the drawer.
      this.screen.textarea?.setAttribute("data-mantine-stop-propagation", "true");
    }
    this.fitter.fit();
    if (!this.socket) this.connect();
    this.screen.focus();
    const observer = new ResizeObserver(() => this.fitter.fit());
    observer.observe(parent);
    return () => observer.disconnect();
  };

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  connect = () => {
    if (this.socket) this.screen.write("\x1b[?1049l\x1b[!p\r\n");
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}${API}/tasks/${this.key}/terminal`);
    this.socket = socket;
    this.stand(CONNECTING);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.sendSize();
    socket.onmessage = ({ data }) =>
      typeof data === "string" ? this.stand(JSON.parse(data)) : this.screen.write(new Uint8Array(data));
    socket.onclose = () => {
      if (socket === this.socket && ["waiting", "open"].includes(this.standing.state)) this.stand(BROKEN);
    };
    this.screen.focus();
  };

  close = () => {
    this.stand({ state: "ended", text: "You closed the shell." });
    this.socket?.close();
  };

  private sendSize() {
    this.send(JSON.stringify({ columns: this.screen.cols, rows: this.screen.rows }));
  }

  private send(message: string | Uint8Array<ArrayBuffer>) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(message);
  }

  private stand(standing: Standing) {
    this.standing = standing;
    for (const listener of this.listeners) listener();
  }
}

const sessions = new Map<string, Session>();

export function sessionOf(key: string) {
  const session = sessions.get(key) ?? new Session(key);
  sessions.set(key, session);
  return session;
}
