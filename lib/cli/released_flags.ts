// The flags of the first release, whose abbreviations stand in users' scripts. A flag that is added later needs no
// entry: it is not here, so it gives way to these.

const JUDGING = "--method --measure --significance --multitest --threshold";
const REPORTS = "--html --pdf --docx --markdown --junit --csv --json --svg --font";
const RUNNING = `
  --rounds --timeout --gpus --seed --resume --retry-failed --slurm --shards --sbatch --detach --cancel --slurm-grace`;

const RELEASED: Readonly<Record<string, string>> = {
  "batch_exec": `--cmd_list --out_csv --driver --env --label --unique --asked-only --no-verify --dry-run
    --top --ck --ck-version --layout --split-k ${JUDGING} ${REPORTS} ${RUNNING}`,
  "compare": `--label --filter ${JUDGING} ${REPORTS}`,
  "fft_bench": `--backend --lib --plan --ntrial --sequence --warmup --verify --device
    --ignore_runtime_failures --no-ignore_runtime_failures --verbose --token --benchmark
    --length --batchSize --transformType --notInPlace --precision --double --itype --otype
    --istride --ostride --idist --odist --ngpus --ingrid --outgrid --imgrid --omgrid`,
  "kernel_swap": `--all --test --nsys --ncu --wait --config --build --artifact --binary --kernels --variants
    --pattern --exclude --copy --link --in-place --no-in-place --test-job --nsys-job
    --ncu-job --check --bench --baseline --metric --unit --higher-is-better
    --no-higher-is-better --out --list --clean --older-than --recover ${JUDGING} ${REPORTS}
    ${RUNNING}`,
  "miopen_to_ck": `--output --validate --direction --dtype --ck-version --layout --split-k --verify --no-verify
    --unique --program`,
  "patch_dispatcher": "--check --dry-run --report --json --aggregate --skip-leaves",
  "rocfft_perf": "--verbose --logfile",
  "rocfft_perf run": `--bench --lib --out --list --json --ntrial --device --sequence --hipskip --no-hipskip
    --accutest --specs_type --suite --radix --xmin --xmax --ymin --ymax --zmin --zmax
    --nbatch --direction --inplace --outplace --real --complex --precision --dimension
    --ngpus --mp_size --mp_exec --ingrid --outgrid ${RUNNING}`,
  "rocfft_perf post": "--ngroup --confidence --measure --method",
  "rocfft_perf test": `--label ${JUDGING}`,
  "rocfft_perf html": `--label --ngroup --svg ${JUDGING}`,
  "rocfft_perf pdf": `--label --ngroup --svg --font ${JUDGING}`,
  "rocfft_perf docx": `--label --ngroup --svg --font ${JUDGING}`,
  "rocfft_perf autoperf": `--repository --reference_commit --commit --suite --reference_repository --reference_label
    --label --workdir --format --static --source_dir --cmake_option --cxx_compiler
    --c_compiler --library --bench --ntrial --specs_type --confidence ${JUDGING} ${RUNNING}`,
  "rocfft_perf bweff": `--suite --bench --out --ntrial --target_size --ngpus --mp_size
    --mp_exec ${RUNNING}`,
};

/**
 * The flag that `abbreviation` meant in the first release, if it meant just one. `command` is a script's name, with its
 * subcommand if it has one.
 */
export function releasedMeaning(command: string, abbreviation: string): string | undefined {
  const released = RELEASED[command] ?? "";
  const flags = `--help --version ${released}`.split(/\s+/);
  const matches = flags.filter((flag) => flag.startsWith(abbreviation));
  return matches.length === 1 ? matches[0] : undefined;
}
