#!/bin/bash
# Usage, with wordkiln on the path: sbatch wordkiln.sbatch INPUT... --out RUN [OPTIONS]
# Two minutes before its time is up, the job stops the run and requeues itself. The same command resumes.
#SBATCH --job-name=wordkiln
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=32
#SBATCH --mem-per-cpu=2G
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@120
set -u

memory=$((SLURM_MEM_PER_CPU * 9 / 10))MiB
wordkiln run "$@" --workers "$SLURM_CPUS_PER_TASK" --worker-memory "$memory" &
driver=$!

out_of_time=false
trap 'out_of_time=true; kill -TERM "$driver"' USR1
# Slurm sends TERM to cancel the job, or to preempt it, in which case Slurm requeues it.
trap 'kill -TERM "$driver"' TERM

# A signal ends `wait` early, so wait again until the driver has gone.
while wait "$driver"; status=$?; kill -0 "$driver" 2>/dev/null; do :; done
if $out_of_time && [ "$status" -ne 0 ]; then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
