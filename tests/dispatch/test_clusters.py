"""MPI ranks: their devices, their CPUs and their traces. Nothing here leaves this machine."""

import json
import os
import subprocess
import sys
from collections import Counter

from harness import BUILD, CLIENT, COMMAND, MOCK, Case, forced_onto, main

LAUNCHERS = {
    "OMPI_COMM_WORLD_LOCAL_RANK": "OMPI_COMM_WORLD_LOCAL_SIZE",
    "MV2_COMM_WORLD_LOCAL_RANK": "MV2_COMM_WORLD_LOCAL_SIZE",
    "MVP_COMM_WORLD_LOCAL_RANK": "MVP_COMM_WORLD_LOCAL_SIZE",
    "MPI_LOCALRANKID": "MPI_LOCALNRANKS",
    "PALS_LOCAL_RANKID": "PALS_LOCAL_SIZE",
    "SLURM_LOCALID": "SLURM_STEP_TASKS_PER_NODE",
}
THREE_DEVICES = MOCK | {"MOCK_DEVICES": 3}


class Ranks(Case):
    def device_of(self, **variables):
        self.run_traced(CLIENT, "2x2x2", **THREE_DEVICES | variables)
        return self.calls()[0]["device"]

    def place(self, **variables):
        return json.loads(self.gpublas("info", "--json", **MOCK, **variables).stdout)["mpi"]

    def test_each_launchers_ranks_take_the_devices_in_turn(self):
        for rank, count in LAUNCHERS.items():
            devices = [self.device_of(**{rank: number}) for number in range(5)]
            self.assertEqual(devices, [f"mock:{index}" for index in (0, 1, 2, 0, 1)], rank)
            place = self.place(**{rank: 4, count: 5})
            self.assertEqual(
                (place["local_rank"], place["local_ranks"], place["source"]), (4, 5, rank)
            )

    def test_a_rank_that_sees_one_device_takes_it(self):
        self.assertEqual(self.device_of(SLURM_LOCALID=5, MOCK_DEVICES=1), "mock:0")

    def test_mpirun_overrules_the_job_that_it_runs_in(self):
        self.assertEqual(self.device_of(SLURM_LOCALID=0, OMPI_COMM_WORLD_LOCAL_RANK=2), "mock:2")

    def test_ranks_count_only_the_devices_that_the_settings_allow(self):
        chosen = {"GPUBLAS_DISPATCH_DEVICES": "mock:0, mock:2"}
        devices = [self.device_of(MPI_LOCALRANKID=rank, **chosen) for rank in range(3)]
        self.assertEqual(devices, ["mock:0", "mock:2", "mock:0"])

    def test_a_rank_whose_device_fails_to_start_takes_the_next(self):
        self.assertEqual(self.device_of(MPI_LOCALRANKID=2, MOCK_FAIL_AT=1), "mock:0")

    def test_the_native_api_prefers_the_same_device(self):
        example = BUILD / "examples" / "conjugate_gradient"
        printed = self.execute(example, MPI_LOCALRANKID=1, **THREE_DEVICES).stdout
        self.assertIn("on mock:1: right", printed)

    def test_nonsense_is_no_rank(self):
        self.assertIsNone(self.place())
        for text in ("", "-1", "1x", "one", "9" * 30):
            self.assertIsNone(self.place(MPI_LOCALRANKID=text), text)
            self.assertEqual(self.device_of(MPI_LOCALRANKID=text), "mock:0")
        for text in ("", "0", "-4", "(x", ",,", "many"):
            self.assertEqual(self.place(MPI_LOCALRANKID=0, MPI_LOCALNRANKS=text)["local_ranks"], 1)

    def test_slurms_list_of_counts(self):
        step = {"SLURM_LOCALID": 0, "SLURM_STEP_TASKS_PER_NODE": "4(x2),3,12(x3)"}
        counts = [self.place(**step, SLURM_NODEID=node)["local_ranks"] for node in range(7)]
        self.assertEqual(counts, [4, 4, 3, 12, 12, 12, 1])

    def test_unbound_ranks_divide_the_cpus(self):
        def cpus(ranks, threads=""):
            place = self.place(MPI_LOCALRANKID=0, MPI_LOCALNRANKS=ranks, OMP_NUM_THREADS=threads)
            return place["cpus"]

        def threads(ranks):
            variables = {"MPI_LOCALRANKID": 0, "MPI_LOCALNRANKS": ranks, "OPENBLAS_NUM_THREADS": 1}
            # Further copiers start only if work is still waiting for them.
            variables |= {"OMP_NUM_THREADS": 2}
            result = self.gpublas("run", CLIENT, "900x900x2", "state", **MOCK, **variables)
            return int(result.stdout.split()[1])

        self.assertEqual((cpus(1, threads=1), cpus(os.cpu_count())), (1, 1))
        self.assertLessEqual(cpus(2), max(os.cpu_count() // 2, 1))
        self.assertEqual((threads(1), threads(os.cpu_count())), (min(cpus(1), 2), 1))

    def test_a_bound_rank_keeps_to_its_cpus(self):
        script = "import os, sys; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); "
        script += "os.execv(sys.argv[1], sys.argv[1:])"
        command = (sys.executable, "-c", script, COMMAND, "info")
        printed = self.execute(*command, SLURM_LOCALID=0, **MOCK).stdout
        self.assertIn("MPI: local rank 0 of 1, by SLURM_LOCALID; CPUs: 1\n", printed)


class Traces(Case):
    RANKS, CALLS = 12, 400

    def run_ranks(self, trace):
        command = [COMMAND, "run", "--trace", trace, CLIENT, f"many={self.CALLS}"]
        places = {"MPI_LOCALNRANKS": self.RANKS, "OPENBLAS_NUM_THREADS": 1}
        ranks = [
            subprocess.Popen(
                command, env=self.environment(THREE_DEVICES | places | {"MPI_LOCALRANKID": rank})
            )
            for rank in range(self.RANKS)
        ]
        self.assertEqual([rank.wait() for rank in ranks], [0] * self.RANKS)
        return [rank.pid for rank in ranks]

    def test_many_processes_append_whole_lines(self):
        self.run_ranks(self.trace)
        self.assertEqual(
            Counter(call["device"] for call in self.calls()),
            {f"mock:{index}": self.RANKS * self.CALLS // 3 for index in range(3)},
        )

    def test_each_may_have_its_own_and_the_report_merges_them(self):
        traces = [self.home / f"trace.{pid}" for pid in self.run_ranks(self.home / "trace.%p")]
        for trace in traces:
            self.assertEqual(trace.read_text().count("\n"), self.CALLS)
        report = self.gpublas("report", *traces).stdout
        self.assertRegex(report, rf"dgemm +mock +{self.RANKS * self.CALLS} ")


HPL_INPUT = [
    *("A small problem on a grid of 1 x 2", "", "HPL.out", 8),
    *(1, 256, 1, 32),  # one order and one block size
    *(0, 1, 1, 2, 16.0),  # one grid; the residual's usual threshold
    *(1, 2, 1, 8, 1, 2, 1, 1),  # the panel's factorization
    *(1, 1, 1, 1, 2, 64, 0, 0, 1, 8),  # broadcast, look-ahead, swapping and layout
    *("", 0, 0, 0, 0),  # nothing further for PTRANS
]


class Mpirun(Case):
    def launch(self, *command):
        """Runs two ranks with their dgemm on OpenCL, and returns what they print."""
        self.need_device("opencl")
        settings = forced_onto("opencl") | {
            "GPUBLAS_DISPATCH_OFFLOAD": "auto",
            "GPUBLAS_DGEMM_OFFLOAD": "always",
            "POCL_DEVICES": "pthread pthread",
            "OPENBLAS_NUM_THREADS": 1,
            "OMPI_MCA_pml": "ob1",
            "OMPI_MCA_btl": "self,vader",
            "OMPI_MCA_oob_tcp_if_include": "lo",
            "OMPI_MCA_mpi_yield_when_idle": 1,
            "TMPDIR": self.home,
        }
        printed = self.execute(
            self.need("/usr/bin/mpirun.openmpi"),
            *("--allow-run-as-root", "--oversubscribe", "--bind-to", "none"),
            *("--host", "localhost:2", "-np", 2),
            *(COMMAND, "run", "--trace", self.trace, "--", *command),
            **settings,
        ).stdout
        self.assert_offloaded("opencl", {"dgemm"}, self.trace)
        plugin = json.loads(self.gpublas("info", "--json", **settings).stdout)["plugins"][0]
        usable = [device["id"] for device in plugin["devices"] if device["usable"]]
        self.assertEqual({call["device"] for call in self.calls("dgemm")} - {"host"}, {*usable[:2]})
        return printed

    def test_hpl_passes_its_residual_check(self):
        self.write("hpccinf.txt", "".join(f"{line}\n" for line in HPL_INPUT))
        self.launch(self.need("/usr/bin/hpcc"))
        results = (self.home / "hpccoutf.txt").read_text()
        self.assertRegex(results, r"\|\|Ax-b\|\|_oo.* PASSED\n")
        self.assertIn("\nHPL_N=256\n", results)
        self.assertIn("\nSuccess=1\n", results)

    def test_the_scalapack_example(self):
        printed = self.launch(self.need(BUILD / "examples" / "distributed_product"), 600)
        self.assertEqual(printed, "pdgemm n = 600 on 1 x 2 ranks: right\n")
        self.assertGreater(max(call["k"] for call in self.calls("dgemm")), 32)


if __name__ == "__main__":
    main()
