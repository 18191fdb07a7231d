"""The processes that do a run's work on this machine."""

import os
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from threading import Thread, current_thread, main_thread
from typing import Any

import psutil
from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.externals.loky import get_reusable_executor, process_executor
from threadpoolctl import threadpool_limits

from carpal.errors import UserError
from carpal.runtime.parallel import spread

_BYTES_A_WORKER = 2**30


class Workers:
    """While open, `spread` uses `jobs` processes, and `background` hands them single tasks."""

    def __init__(self, jobs: int | None) -> None:
        self.jobs = jobs or max(1, min(cpu_count(), psutil.virtual_memory().total // _BYTES_A_WORKER))
        self._couriers = ThreadPoolExecutor(self.jobs)

    @contextmanager
    def opened(self) -> Iterator["Workers"]:
        with ExitStack() as stack:
            stack.enter_context(warnings.catch_warnings())
            stack.callback(work_quietly_on_one_thread().restore_original_limits)
            stack.enter_context(self._config())
            if self.jobs > 1:
                stack.callback(self._stop)
                self._start()
            try:
                yield self
            except process_executor.BrokenProcessPool as error:
                raise UserError(
                    "A worker process was ended from outside, most often for lack of memory. Earlier results are as "
                    "they were. Run again to resume, with fewer workers if it recurs: --params jobs=1."
                ) from error

    def background(self, work: Callable[..., Any], *task: Any) -> Future:
        """A future of a list that holds the task's result."""

        def deliver() -> list[Any]:
            with self._config():  # joblib's settings belong to one thread
                return spread(work, [task])

        return self._couriers.submit(deliver)

    def _config(self) -> AbstractContextManager:
        return parallel_config(
            "loky",
            n_jobs=self.jobs,
            inner_max_num_threads=1,
            max_nbytes=None,  # or joblib would put patients' rows in the system's temporary folder
            initializer=_start_worker,
            initargs=(os.getpid(),),
        )

    def _start(self) -> None:
        """Let the workers load their libraries while this process reads the cohort."""
        with self._config(), ExitStack() as stack:  # a backend of its own: joblib's serve one call at a time
            if current_thread() is main_thread():
                # They inherit this, so that Ctrl-C during their start prints no traceback of theirs.
                stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
            first = Parallel(return_as="generator")([delayed(int)()])
        self._couriers.submit(list, first)

    def _stop(self) -> None:
        self._couriers.shutdown(wait=False, cancel_futures=True)
        get_reusable_executor(reuse=True).shutdown(kill_workers=True)
        self._couriers.shutdown()


def work_quietly_on_one_thread() -> Any:
    """Sums depend on how many threads share them, so every process gets one. Returns threadpoolctl's limiter."""
    if not sys.warnoptions:  # libraries' warnings are for developers, who ask for them with PYTHONWARNINGS
        warnings.simplefilter("ignore")
    return threadpool_limits(1)


def load_pipelines() -> None:
    """Import what the nodes use, and with it every kind of fitted step."""
    from carpal.pipeline_registry import register_pipelines

    register_pipelines()


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer
    Thread(target=_end_with, args=(parent,), daemon=True).start()
    # loky would take the import of TensorFlow for a leak, and replace a warm worker with a cold one.
    process_executor._MAX_MEMORY_LEAK_SIZE = 2 * _BYTES_A_WORKER
    load_pipelines()
    work_quietly_on_one_thread()


def _end_with(parent: int) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)
