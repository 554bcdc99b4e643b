import { fileURLToPath } from "node:url";

export const BENCH = fileURLToPath(new URL("stand_in_bench.py", import.meta.url));

/** Keeps Open MPI on this machine's loopback, and lets it start more ranks than there are cores. */
export const MPI_ENV = {
  OMPI_ALLOW_RUN_AS_ROOT: "1",
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1",
  OMPI_MCA_rmaps_base_oversubscribe: "1",
  OMPI_MCA_plm: "isolated",
  OMPI_MCA_ras: "^slurm",
  OMPI_MCA_btl: "self",
  OMPI_MCA_oob_tcp_if_include: "lo",
  HWLOC_COMPONENTS: "-gl",
};
