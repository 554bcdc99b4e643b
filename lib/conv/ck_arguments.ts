import { inGroup } from "../cli/command.ts";
import { CK_VERSIONS } from "./ck_builds.ts";

/** The flags of every command that converts for ckProfiler. */
export const CK_ARGUMENTS = inGroup("ckProfiler", {
  ckVersion: {
    flags: ["--ck-version"],
    type: "text",
    choices: CK_VERSIONS,
    help: "ckProfiler now or as in 2024, its CK Tile operations, or the ckTileProfiler of 2025 [current]",
  },
  layout: {
    flags: ["--layout"],
    type: "text",
    metavar: "LAYOUT",
    help: "give CK this layout whatever the line says: NHWC, NCHW, or mixed (an NHWC filter in NCHW); also for 3D",
  },
  splitK: { flags: ["--split-k"], type: "text", metavar: "N", help: "split-K of CK's backward passes, or all [all]" },
});
