"""`gistnlp report`."""

import argparse

from gistnlp.commands.options import Commands, add_command
from gistnlp.commands.output import output_file, print_table
from gistnlp.display import printable
from gistnlp.errors import ConfigurationError

_MOST_SAMPLES = 100


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "report", "write one web page on runs: scores, curves and samples", _run)
    parser.add_argument("runs", nargs="+", metavar="RUN", help="the folder of a run, of seeds or of a sweep")
    parser.add_argument("--output-file", default="report.html", metavar="F", help="the page (default: report.html)")
    parser.add_argument("--input", metavar="F", help="the records to sample (default: each run's dev file)")
    parser.add_argument("--samples", type=int, default=3, metavar="N", help="how many for each run (default: 3)")


def _run(arguments: argparse.Namespace) -> None:
    from gistnlp.reports.pages import report
    from gistnlp.reports.runs import read_groups, score_tables

    if not 0 <= arguments.samples <= _MOST_SAMPLES:
        raise ConfigurationError(f"--samples is {arguments.samples}. Choose from 0 to {_MOST_SAMPLES}.")
    with output_file(arguments.output_file, arguments.input, runs=arguments.runs) as file:
        assert file
        runs = read_groups(arguments.runs)
        file.write(report(runs, tables := score_tables(runs), arguments.input, arguments.samples))
    for table in tables if any(run.planned for run in runs) or sum(run.finished for run in runs) > 1 else ():
        print_table([["", *(run.name for run in table.columns)], *([title, *cells] for title, cells in table.rows)])
        print(printable(table.caption), end="\n\n")
    print(printable(arguments.output_file))
