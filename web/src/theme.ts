import { type CSSVariablesResolver, createTheme } from "@mantine/core";

const quick = { duration: 100 };

export const theme = createTheme({
  fontFamily: "'Inter Variable', system-ui, sans-serif",
  fontSizes: { xs: "0.75rem", sm: "0.8125rem", md: "0.875rem", lg: "1rem", xl: "1.25rem" },
  headings: {
    fontWeight: "600",
    sizes: { h1: { fontSize: "1.25rem" }, h2: { fontSize: "1rem" }, h3: { fontSize: "0.875rem" } },
  },
  primaryColor: "indigo",
  primaryShade: 8,
  defaultRadius: "md",
  radius: { md: "0.375rem", lg: "0.625rem" },
  cursorType: "pointer",
  respectReducedMotion: true,
  colors: {
    dark: [
      "#e4e5e9",
      "#c0c2c9",
      "#9a9da7",
      "#6b6e78",
      "#303238",
      "#26282d",
      "#1d1e22",
      "#16171a",
      "#101113",
      "#0b0c0d",
    ],
  },
  components: {
    ActionIcon: { defaultProps: { variant: "subtle", color: "gray" } },
    Badge: {
      defaultProps: { variant: "light", size: "sm", radius: "sm", tt: "none", fz: "0.6875rem", fw: 500, lts: 0 },
    },
    Button: { defaultProps: { size: "xs", fz: "sm", fw: 500 } },
    Checkbox: { defaultProps: { radius: "sm" } },
    CloseButton: { defaultProps: { "aria-label": "Close" } },
    Drawer: { defaultProps: { position: "right", transitionProps: quick, overlayProps: { backgroundOpacity: 0.3 } } },
    Menu: {
      defaultProps: {
        shadow: "md",
        position: "bottom-end",
        // The placeholder is a stray child of the menu for a screen reader.
        withInitialFocusPlaceholder: false,
        // A menu that is taller than the room it has scrolls.
        middlewares: { size: { padding: 8 } },
      },
      styles: { dropdown: { overflowY: "auto" } },
    },
    Modal: { defaultProps: { radius: "lg", transitionProps: quick, overlayProps: { backgroundOpacity: 0.4 } } },
    ModalTitle: { defaultProps: { fw: 600 } },
    Notification: { defaultProps: { withBorder: true } },
    Text: { defaultProps: { size: "sm" } },
    Tooltip: {
      defaultProps: { openDelay: 300, multiline: true, maw: 320, fz: "xs", events: { hover: true, focus: true } },
    },
  },
});

/** Every text colour here has a contrast of 4.5 or more on each surface. */
export const variables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--mantine-color-text": "#1b1c20",
    "--mantine-color-dimmed": "#62666f",
    "--mantine-color-placeholder": "#70747d",
    "--mantine-color-error": "#c22727",
    "--mantine-color-red-filled": "#c92a2a",
    "--mantine-color-red-text": "#c22727",
    "--mantine-color-red-light-color": "#b02121",
    "--mantine-color-green-text": "#1d7333",
    "--mantine-color-green-light-color": "#19662d",
    "--mantine-color-teal-light-color": "#06684a",
    "--mantine-color-yellow-text": "#8a5a00",
    "--mantine-color-yellow-light-color": "#7d5100",
    "--mantine-color-orange-text": "#b03d0a",
    "--mantine-color-orange-light-color": "#a33708",
    "--mantine-color-default-border": "#dcdee3",
    "--line": "#e7e8ec",
    "--sunken": "#f7f7f9",
    "--raised": "#ffffff",
    "--hover": "#eeeff2",
  },
  dark: {
    "--mantine-color-placeholder": "#8b8e98",
    "--mantine-color-error": "#ff8787",
    "--mantine-color-red-filled": "#c92a2a",
    // Mantine's own is the colour of the page here, so a chosen tab or a plain badge would not show.
    "--mantine-color-gray-light": "#2a2c32",
    "--mantine-color-yellow-light": "#38300f",
    "--line": "#27292e",
    "--sunken": "#111214",
    "--raised": "#1d1e22",
    "--hover": "#25272c",
  },
});
