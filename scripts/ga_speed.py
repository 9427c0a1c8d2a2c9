"""The speed of the GA of Brouard et al. on ALARM."""

from statistics import median

from scripts.measuring import ALARM, cores, learn_command, print_table

if __name__ == "__main__":
    with cores(1):
        runs = [learn_command(ALARM, "--method=ga-hn").result for _ in range(3)]
    seconds = median(run.search_seconds for run in runs)
    print_table(["Measure", "Time"], [("GA-HN's search on one core", f"{seconds:.2f} s")])
