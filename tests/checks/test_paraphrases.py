import pytest

from benchmarks.screen_paraphrase_cases import CASES
from benchmarks.screen_paraphrases import CONFIG
from rubricsmith.domain.gate_settings import Gates
from rubricsmith.gates.screen.paraphrases import Paraphrases
from rubricsmith.gates.screen.screener import Screener
from rubricsmith.models.failures import ModelUnusable
from tests.checks.subjects import make_subject
from tests.checks.test_duplicates import REQUESTS, TEMPLATE
from tests.factories import add_candidates, make_content, make_workspace, words

# The loopback server embeds a bag of words, to which the same words in another order are a paraphrase.
TEXT = words(1, 20)
REORDERED = " ".join(sorted(TEXT.split()))


async def paraphrases_in(workspace, *drafts, language="en"):
    """Screens each pair of an id and an input, in one run."""
    async with workspace.gateway() as gateway:
        screener, paraphrases, found = (
            Screener(workspace.config, workspace.root, workspace.database),
            Paraphrases(workspace.database, workspace.embedder(gateway)),
            [],
        )
        for id, text in drafts:
            subject = make_subject(id, input=text, language=language)
            screener.screen(subject, Gates())
            found.append(await paraphrases.check(subject, Gates()))
        return found


@pytest.fixture
def served(tmp_path, server):
    model = f'[models.e]\nprovider = "compatible"\nmodel = "e"\nbase_url = "{server.url}"\n'
    with make_workspace(tmp_path, f'{model}[roles]\nembedder = "e"') as workspace:
        yield workspace


async def test_without_an_embedder_nothing_is_found(workspace):
    assert await paraphrases_in(workspace, ("a", TEXT), ("b", REORDERED)) == [[], []]


async def test_an_endpoint_catches_the_later_one_and_is_asked_once(served, server):
    drafts = [("a", TEXT), ("b", REORDERED), ("c", REQUESTS[0])]
    first, (finding,), third = found = await paraphrases_in(served, *drafts)
    assert first == third == []
    assert (finding.check, finding.severity, finding.quote) == ("paraphrase", "error", TEXT)
    calls = len(server.calls)
    assert await paraphrases_in(served, *drafts) == found
    assert len(server.calls) == calls


async def test_an_edit_is_no_paraphrase_of_itself_or_of_its_later_copy(served):
    found = await paraphrases_in(served, ("a", TEXT), ("b", REORDERED), ("a", f"{TEXT} please"))
    assert [len(findings) for findings in found] == [0, 1, 0]


async def test_imports_count_and_a_template_does_not(served):
    add_candidates(served, [make_content(seed, input=words(seed, 20)) for seed in range(70, 0, -1)])
    drafts = [("a", REORDERED), ("b", TEMPLATE + REQUESTS[0]), ("c", TEMPLATE + REQUESTS[1])]
    assert [len(findings) for findings in await paraphrases_in(served, *drafts)] == [1, 0, 0]


async def test_a_text_too_long_for_the_endpoint_is_shortened(served, server):
    server.context_tokens = 120
    assert await paraphrases_in(served, ("a", words(1, 300))) == [[]]
    assert len(server.calls) > 1


async def test_a_folder_without_weights_is_explained(tmp_path):
    (tmp_path / "empty").mkdir()
    config = '[models.e]\nprovider = "embedded"\nmodel = "empty"\n[roles]\nembedder = "e"'
    with make_workspace(tmp_path, config) as workspace, pytest.raises(ModelUnusable, match=r"has no onnx/model\.onnx"):
        await paraphrases_in(workspace, ("a", TEXT))


@pytest.mark.real_model
async def test_a_real_model_tells_a_paraphrase_from_a_neighbour_and_admits_what_it_cannot_read(tmp_path):
    korean = [
        ("d", "부모님과 함께 부산으로 이틀 동안 여행을 가려고 합니다. 많이 걷지 않는 일정을 짜 주세요."),
        ("e", "회사 동료의 결혼식에서 읽을 축사를 써 주세요. 함께 야근하던 날의 이야기를 넣고 싶습니다."),
    ]
    with make_workspace(tmp_path, CONFIG) as workspace:
        found = await paraphrases_in(workspace, *zip("abc", CASES[1], strict=True))
        found += await paraphrases_in(workspace, *korean, language="ko")
    assert [[finding.severity for finding in findings] for findings in found] == [[], ["error"], [], ["note"], ["note"]]
