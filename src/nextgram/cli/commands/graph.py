from typing import Annotated

import typer

import nextgram
from nextgram.cli import output, plots
from nextgram.cli.corpus import ChartReport
from nextgram.cli.options import ModelOptions, ModelPath
from nextgram.errors import InputError


def graph(
    model: ModelPath,
    state: Annotated[
        str,
        typer.Argument(help="The word or words at the centre.", show_default="a sentence's start"),
    ] = "",
    *,
    k: Annotated[int, typer.Option("--top", "--k", "-k", help="The steps out of each state.")] = 4,
    depth: Annotated[int, typer.Option(help="How many steps to follow.")] = 2,
    before: Annotated[int, typer.Option(help="How many states that lead to it.")] = 3,
    dot: Annotated[bool, typer.Option("--dot", help="Print Graphviz's DOT.")] = False,
    report: ChartReport,
    options: ModelOptions,
) -> None:
    """Draw a model as a Markov chain: the states around a word, and the chance of each step.

    \b
    nextgram graph sherlock.txt dear --plot chain.png
    nextgram graph books.ngram "my dear" --depth 3 --dot > chain.dot
    """
    from nextgram.analysis.graph.layout import Transition
    from nextgram.index.counts import visible

    if dot and (report.json or report.csv):
        raise InputError("choose one of --dot, --json and --csv")
    report.protect([model])
    steps = nextgram.chain_graph(options.model(model), state, k=k, depth=depth, before=before)

    def show() -> None:
        if dot:
            return output.say(steps.to_dot().rstrip())
        ordered = sorted(steps, key=lambda step: steps.layers[step.source])
        bars = plots.bars([1, *(step.probability for step in ordered)])[1:]
        rows = (
            (*map(visible, step[:2]), step[2], bar) for step, bar in zip(ordered, bars, strict=True)
        )
        return output.say_table(rows, ("from", "to", "probability", ""))

    report.say("transitions", Transition._fields, steps, show)
    report.draw(steps)
