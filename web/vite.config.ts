import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** xterm.js takes no nonce, and writes style attributes. Its own scripts may set the same styles under the policy. */
const strictXterm: Plugin = {
  name: "strict-xterm",
  transform: {
    filter: { id: /@xterm\/xterm\/lib\/xterm\.mjs$/ },
    handler: (code) =>
      code
        .replaceAll(
          /[\w.]+\.createElement\("style"\)/g,
          'Object.assign($&,{nonce:document.querySelector("meta[property=csp-nonce]").nonce})',
        )
        .replaceAll('.setAttribute("style",', ".style.cssText=("),
  },
};

export default defineConfig({
  plugins: [strictXterm, react()],
  resolve: { tsconfigPaths: true },
  // The service puts a fresh nonce here in each answer.
  html: { cspNonce: "__CSP_NONCE__" },
  // The content security policy allows no font or script as a data: address.
  build: { outDir: "../api/static", emptyOutDir: true, assetsInlineLimit: 0, chunkSizeWarningLimit: 1000 },
});
