#!/bin/sh
#SBATCH --gres=gpu:1
#SBATCH --time=5
./matmul check
