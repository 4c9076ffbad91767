"""prometheus-eval's asynchronous client, with its rate limit lifted. It stores nothing."""

import litellm
from prometheus_eval import ABSOLUTE_PROMPT, PrometheusEval
from prometheus_eval.litellm import AsyncLiteLLM
from timing import CONCURRENCY, race, rubric_text

litellm.telemetry = False
litellm.api_key = "none"


def prepare(url, records, folder):
    model = AsyncLiteLLM("openai/judge", batch_size=CONCURRENCY, requests_per_minute=10**9, api_base=url)
    judge = PrometheusEval(model, absolute_grade_template=ABSOLUTE_PROMPT)
    columns = {
        "instructions": [record["input"] for record in records],
        "responses": [record["response"] for record in records],
        "reference_answers": [record["reference_answer"] for record in records],
        "rubric": [rubric_text(record) for record in records],
    }
    return lambda: judge.absolute_grade(**columns)[1]


race(prepare)
