"""Runs the programs that users of each release wrote."""

import runpy


def test_the_second_releases_program_runs(request):
    runpy.run_path(request.config.rootpath / "tests/compatibility/second/program.py")["main"]()
