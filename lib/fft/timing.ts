/**
 * The ways in which a GPU's work can be timed.
 *
 * - `queued`: the GPU waits until the work and both events are queued, so the time leaves out the launch.
 * - `launch`: the events stand around the launch, so a short time is mostly the host's.
 * - `cold`: as `queued`, after the GPU's cache has been filled with other data.
 */
export const TIMINGS = ["queued", "launch", "cold"] as const;

export type Timing = typeof TIMINGS[number];

/** A bench that names no way of timing, such as rocfft-bench, includes the launch. */
export const UNSTATED_TIMING: Timing = "launch";
