import { defineCommand } from "../cli/command.ts";
import { ARGUMENTS } from "./flags.ts";

export const duel = defineCommand({
  description: "Checks Python functions against the first one, and says whether each is faster, slower or the same.\n" +
    "They may use PyTorch, Triton, JAX, CuPy or NumPy. With --param, it names the best values instead.\n" +
    "Exit status: 0 all are right and none is slower; 1 one is wrong, fails or is slower; 2 bad input, or the " +
    "reference always fails; 3 no answer.",
  examples: [
    "duel ref.py:softmax fast.py:softmax --inputs ref.py:inputs --case N=1024,4096",
    "duel ref.py:mm mine.py:mm --case N=512,4096 --param BLOCK=32,64,128 --winners best.json",
    "duel ref.py:mm mine.py:mm --case N=4096 --flops '2*N**3' --backward",
    "duel problem.py candidate_*.py",
  ],
  arguments: ARGUMENTS,
  usual: ["inputs", "case", "param", "backward", "python", "threshold", "maxTime", "markdown", "html", "out"],
  run: async (flags) => (await import("./main.ts")).runDuel(flags),
});
