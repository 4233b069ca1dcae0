export default {
  define: { BROWSER: '"chrome"' },
  test: { include: ["tests/extension/**/*.test.{ts,tsx}"] },
};
