// Runs tsc and Biome on every JavaScript file except those of release 0.1.0, which unchecked-javascript.txt lists.
// Arguments, such as --write, are passed to Biome.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

/** @param {string} text */
const splitLines = (text) => text.split(/\r?\n/).filter(Boolean);

const uncheckedPaths = new Set(splitLines(readFileSync(".ci/unchecked-javascript.txt", "utf8")));

function listCheckedPaths() {
  const gitArguments = ["ls-files", "--cached", "--others", "--exclude-standard", "*.js"];
  const paths = splitLines(execFileSync("git", gitArguments, { encoding: "utf8" }));
  return paths.filter((path) => !uncheckedPaths.has(path) && existsSync(path));
}

/** tsc also checks the imported files, so diagnostics in `uncheckedPaths` are filtered out. Returns true on success. */
function checkTypes() {
  const result = spawnSync("tsc", ["--checkJs", "--pretty", "false"], { encoding: "utf8", maxBuffer: 2 ** 26 });
  if (result.error) throw result.error;
  // The continuation lines of a diagnostic are indented.
  const diagnostics = result.stdout.split(/^(?=\S)/m).filter(Boolean);
  const reported = diagnostics.filter((diagnostic) => !uncheckedPaths.has(diagnostic.split("(")[0]));
  process.stderr.write(reported.join("") + result.stderr);
  const hasCrashed = result.status !== 0 && (diagnostics.length === 0 || result.stderr !== "");
  console.log(`tsc: ${reported.length} errors`);
  return reported.length === 0 && !hasCrashed;
}

/** Returns true on success. */
function runBiome() {
  const biomeArguments = ["check", "--error-on-warnings", ...process.argv.slice(2), ...listCheckedPaths()];
  return spawnSync("biome", biomeArguments, { stdio: "inherit" }).status === 0;
}

process.exitCode = [runBiome(), checkTypes()].every(Boolean) ? 0 : 1;
