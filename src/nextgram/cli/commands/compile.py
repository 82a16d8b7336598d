from typing import Annotated

import typer

from nextgram.cli import output


def compile(
    threads: Annotated[
        int | None, typer.Option(help="How many processes to use.", show_default="all cores")
    ] = None,
) -> None:
    """Compile every feature now, so that none has to on its first use.

    \b
    nextgram compile
    NUMBA_CACHE_DIR=/opt/kernels nextgram compile
    """
    import multiprocessing
    import tempfile
    from concurrent.futures import ProcessPoolExecutor
    from functools import partial

    from nextgram.cli.rehearsals import FEATURES, rehearse
    from nextgram.kernel_cache import writable_folder
    from nextgram.runtime.threads import thread_count

    target, names = writable_folder(), list(FEATURES)
    workers = min(thread_count(threads), len(names))
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool,
    ):
        for stage in (names[:2], names[2:]):
            for name, failures in zip(
                stage, pool.map(partial(rehearse, folder), stage), strict=True
            ):
                output.note(
                    f"Compiled {name}" + "".join(f", except that {one}" for one in failures)
                )
    output.note(f"The code is in {target}.")
