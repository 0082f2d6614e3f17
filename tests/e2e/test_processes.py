"""Many processes in one capture: wrappers, forks and parallel jobs."""

import subprocess

import pytest

from harness import MPI, PYTHON, app, capture, environment, inspect, mpirun, on, run, statuses, tool

ORDEAL = app("ordeal")
POOL = """
import multiprocessing, sys
import numpy, pyopencl as cl

def work(amount):
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    word = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numpy.zeros(1, numpy.uint32))
    program = cl.Program(queue.context, "kernel void add(global uint* a, uint n) { a[0] += n; }").build()
    program.add(queue, (1,), None, word, numpy.uint32(amount)).wait()

if __name__ == "__main__":
    workers = [multiprocessing.get_context(sys.argv[1]).Process(target=work, args=(n,)) for n in (5, 6, 7)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
"""


def launches_by_process(folder):
    processes = [launch["process"] for launch in inspect("launches", folder)["launches"]]
    return [processes.count(number) for number in range(len(inspect("summary", folder)["processes"]))]


def ranks(folder):
    return [process["rank"] for process in inspect("summary", folder)["processes"]]


def test_a_shell_wrapper_and_its_children_count_by_start_time(tmp_path):
    capture(tmp_path / "c", "sh", "-c", '"$0" finish 2; ("$0" finish 3) | cat; exec "$0" finish 1', ORDEAL)
    assert launches_by_process(tmp_path / "c") == [2, 3, 1]
    assert statuses(tmp_path / "c") == ["exact"] * 6


@pytest.mark.parametrize("how, expected", [("fork_first", [2, 3]), ("fork_midway", [4])])
def test_fork_without_exec(tmp_path, how, expected):
    capture(tmp_path / "c", ORDEAL, how, 2)
    assert launches_by_process(tmp_path / "c") == expected
    assert inspect("summary", tmp_path / "c")["complete"] is True
    assert statuses(tmp_path / "c") == ["exact"] * sum(expected)


def test_a_child_that_uses_its_parents_kernel_is_counted_and_explained(tmp_path):
    done = capture(tmp_path / "c", ORDEAL, "fork_and_go_on", 2, env=on("oclgrind"))
    assert "before a fork" in done.stderr
    assert launches_by_process(tmp_path / "c") == [2, 3]
    assert statuses(tmp_path / "c", status=3) == ["exact", "exact", "skipped", "exact", "exact"]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_python_multiprocessing(tmp_path, method):
    (tmp_path / "pool.py").write_text(POOL)
    capture(tmp_path / "c", PYTHON, tmp_path / "pool.py", method, flags=["--reject-binaries"])
    launches = inspect("launches", tmp_path / "c")["launches"]
    assert sorted(each["args"][1]["value"] for each in launches) == [5, 6, 7]
    assert [each["state"] for each in launches] == ["complete"] * 3
    assert statuses(tmp_path / "c") == ["exact"] * 3


@pytest.mark.parametrize("launcher_is_inside", [False, True])
def test_open_mpi(tmp_path, launcher_is_inside):
    launcher = [tool("clcapture"), "run", "-o", tmp_path / "c", "--ranks", "1,3", "--"]
    command = [*mpirun(4), *launcher] if launcher_is_inside else [*launcher, *mpirun(4)]
    run(*command, ORDEAL, "finish", 2, env={**on("pocl"), **MPI})
    assert ranks(tmp_path / "c") == [0, 1, 2, 3]
    launches = inspect("launches", tmp_path / "c")["launches"]
    assert [each["process"] for each in launches if each["snapshot"]] == [1, 1, 3, 3]
    assert statuses(tmp_path / "c") == ["exact"] * 4

    again = run(*command, ORDEAL, "finish", 2, env={**on("pocl"), **MPI}, status=125)
    assert "in use" in again.stderr and ranks(tmp_path / "c") == [0, 1, 2, 3]


@pytest.mark.parametrize("rank, job, size", [
    ("PMI_RANK", "PMI_KVSNAME", "PMI_SIZE"), ("SLURM_PROCID", "SLURM_STEP_ID", "SLURM_NTASKS"),
    ("PMIX_RANK", "PMIX_NAMESPACE", "UNUSED"), ("PALS_RANKID", "PALS_APID", "UNUSED")])
def test_ranks_of_one_job_join_and_another_job_is_refused(tmp_path, rank, job, size):
    def launch(number, name, status):
        variables = {**on("pocl"), rank: str(number), job: name, size: "2"}
        capture(tmp_path / "c", ORDEAL, "finish", number + 1, env=variables, status=status)

    launch(1, "7", 0)
    launch(0, "7", 0)
    launch(0, "8", 125)
    assert ranks(tmp_path / "c") == [0, 1]
    assert launches_by_process(tmp_path / "c") == [1, 2]


@pytest.mark.parametrize("shell", [{}, {"SLURM_STEP_ID": "0", "MPI_LOCALNRANKS": "2"}], ids=["batch", "interactive"])
def test_two_mpich_runs_in_one_slurm_job_are_two_jobs(tmp_path, shell):
    for name, status in ("first", 0), ("first", 0), ("second", 125):
        variables = {**on("pocl"), **shell, "SLURM_JOB_ID": "1", "PMI_RANK": "0", "PMI_SIZE": "2", "PMI_KVSNAME": name}
        capture(tmp_path / "c", ORDEAL, "finish", 1, env=variables, status=status)


def test_sixty_four_processes_write_one_capture(tmp_path):
    run(ORDEAL, "finish")
    job = {**on("pocl"), "SLURM_JOB_ID": "1", "SLURM_STEP_ID": "0", "SLURM_NTASKS": "64"}
    started = [subprocess.Popen([tool("clcapture"), "run", "-o", tmp_path / "c", ORDEAL, "finish", str(rank % 4 + 1)],
                                env=environment({**job, "SLURM_PROCID": str(rank)}), stdout=subprocess.DEVNULL)
               for rank in range(64)]
    assert [process.wait() for process in started] == [0] * 64
    assert ranks(tmp_path / "c") == list(range(64))
    assert launches_by_process(tmp_path / "c") == [1, 2, 3, 4] * 16
    assert statuses(tmp_path / "c") == ["exact"] * 160
    assert len(list(tmp_path.glob("c/programs/*.cl"))) == 1
