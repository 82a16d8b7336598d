"""The file to ship: quantised, and if need be pruned until it fits."""

from nextgram.errors import InputError, whole_number
from nextgram.files import PathLike
from nextgram.model.loading import as_model
from nextgram.model.model import Model
from nextgram.model.shrinking.pruning import entropy_pruner
from nextgram.model.shrinking.quantising import quantised
from nextgram.work.workspace import parse_size

DEFAULT_BITS = 10
_HEADER_BYTES_PER_ORDER = 1024  # More than a file's header takes.
_NEAR_ENOUGH = 0.98
_MAX_ROUNDS = 6


def compact(
    model: Model | PathLike, bits: int = DEFAULT_BITS, *, max_size: int | str | None = None
) -> Model:
    """A far smaller model to ship, which scores almost the same and cannot learn more.

    bits: for each probability and back-off weight, from 4 to 16. Unigrams stay exact.
    max_size: such as "20M". If the file would be larger, it is pruned by relative entropy to fit.
    """
    model, bits = as_model(model), whole_number("bits", bits, 4, 16)
    limit = None if max_size is None else parse_size("max_size", max_size)
    whole = quantised(model, bits)
    if limit is None or _file_bytes(whole) <= limit:
        return whole
    pruned = entropy_pruner(model)
    fits, too_large = quantised(pruned(len(model.vocabulary)), bits), whole
    if _file_bytes(fits) > limit:
        raise InputError(
            f"the model's vocabulary and unigrams alone take {_file_bytes(fits):,} bytes, which is "
            f"over {max_size}; train it with --max-vocabulary to go lower"
        )
    goal = limit * (1 + _NEAR_ENOUGH) / 2
    for _ in range(_MAX_ROUNDS):  # Size is nearly linear in the number of n-grams.
        if _file_bytes(fits) >= _NEAR_ENOUGH * limit:
            break
        few, many = sum(fits.table.ngrams), sum(too_large.table.ngrams)
        share = (goal - _file_bytes(fits)) / (_file_bytes(too_large) - _file_bytes(fits))
        tried = quantised(pruned(few + int(share * (many - few))), bits)
        fits, too_large = (tried, too_large) if _file_bytes(tried) <= limit else (fits, tried)
    return fits


def _file_bytes(model: Model) -> int:
    arrays = sum(array.nbytes for array in model.contents.arrays().values())
    return arrays + _HEADER_BYTES_PER_ORDER * (model.order + 1)
