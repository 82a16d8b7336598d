import pytest

import nextgram
from nextgram.runtime.cancellation import Cancelled, cancelled_when, checkpoint


@pytest.mark.parametrize(
    "job",
    [
        lambda model: nextgram.train(text="One two three."),
        lambda model: model.generate(),
        lambda model: model.score_many(["One two three."]),
        lambda model: nextgram.fill(model, "in the ___."),
        lambda model: nextgram.Proofreader(model).check("It was a brigt day."),
    ],
    ids=["train", "generate", "score", "fill", "check"],
)
def test_long_jobs_stop_when_they_are_no_longer_wanted(tales, job):
    with pytest.raises(Cancelled), cancelled_when(lambda: True):
        job(tales)
    checkpoint()
