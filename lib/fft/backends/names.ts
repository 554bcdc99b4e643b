export const BACKEND_NAMES = ["builtin", "builtin-radix2", "fftw", "cufft", "hipfft"] as const;
export const PLAN_NAMES = ["estimate", "measure", "patient", "batched", "looped"] as const;

export type BackendName = typeof BACKEND_NAMES[number];
export type PlanName = typeof PLAN_NAMES[number];

/** The ways in which each back end can plan a transform. */
export const PLANS: Readonly<Record<BackendName, readonly PlanName[]>> = {
  "builtin": [],
  "builtin-radix2": [],
  "fftw": ["estimate", "measure", "patient"],
  "cufft": ["batched", "looped"],
  "hipfft": ["batched", "looped"],
};
