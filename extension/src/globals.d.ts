/** The family that a bundle is built for. The bundler drops the other one's code. */
declare const BROWSER: "chrome" | "firefox";

declare module "*.css";

/** Every module of a folder, for its side effects. */
declare module "all:*";

/** The address of a file that the bundler copies. */
declare module "*/wasm" {
  const address: string;
  export default address;
}
