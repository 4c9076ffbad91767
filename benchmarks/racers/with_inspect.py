"""Inspect AI at its lightest: each sample is a ready-made grading prompt, with one call and a scorer that parses it."""

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, mean, scorer
from inspect_ai.solver import generate
from timing import CONCURRENCY, race, rubric_text


@scorer(metrics=[mean()])
def stated_score():
    async def score(state, target):
        feedback, _, digit = state.output.completion.rpartition("[RESULT]")
        return Score(value=int(digit), explanation=feedback)

    return score


def prompt(record):
    parts = [record["input"], record["response"], record["reference_answer"], rubric_text(record)]
    return "Grade the response by the rubric. End with [RESULT] and a score from 1 to 5.\n\n" + "\n\n".join(parts)


def prepare(url, records, folder):
    task = Task(
        [Sample(prompt(record), id=record["id"]) for record in records], None, generate(), scorer=stated_score()
    )

    def grade():
        (log,) = eval(
            task,
            model="openai-api/loopback/judge",
            model_base_url=url,
            model_args={"api_key": "none"},
            max_connections=CONCURRENCY,
            # As rubricsmith does, it has a sample ready for each connection that comes free.
            max_samples=CONCURRENCY * 3 // 2,
            log_dir=str(folder),
            # The log is still written; these three only serve someone who watches the run.
            display="none",
            log_realtime=False,
            ctl_server=False,
        )
        return [sample.value for sample in log.reductions[0].samples]

    return grade


race(prepare)
