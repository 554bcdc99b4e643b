// Runs before a bundle. Bundles are made for browsers, because pdfkit's other build reads files from beside itself, so
// the Node globals that argparse and the CSV packages expect are supplied here.
import assert from "node:assert";
import { Buffer } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import process from "node:process";
import util from "node:util";

globalThis.process ??= process;
globalThis.Buffer ??= Buffer;
globalThis.require ??= (name) => ({ assert, fs, path, util })[name.replace("node:", "")];
