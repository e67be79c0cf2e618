#!/usr/bin/env node
// Runs the program from the one optional dependency that fits this platform.
const { spawn } = require("node:child_process");

const own = `catalogen-${process.platform}-${process.arch}`;
let program;
try {
  program = require.resolve(`${own}/catalogen${process.platform === "win32" ? ".exe" : ""}`);
} catch {
  console.error(`error: the package ${own} is not installed; install catalogen with its optional dependencies, or build it from source`);
  process.exit(1);
}

const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
// A terminal sends SIGINT to both processes, and a second one would cut the server's calls short.
process.on("SIGINT", () => process.stdin.isTTY || child.kill("SIGINT"));
process.on("SIGTERM", () => child.kill("SIGTERM"));
child.on("exit", (status) => process.exit(status ?? 1));
