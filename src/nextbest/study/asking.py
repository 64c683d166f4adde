"""Chooses a batch of trials, each with its reason."""

from nextbest.study import outlook, plates
from nextbest.study.campaign import Campaign, FilePath


def suggest(campaign: Campaign, count: int, unavailable: list[int], out: FilePath | None) -> list[int]:
    """A batch is worth a fit to every result. A single trial comes from the running search, in microseconds."""
    alone = count == 1 and not unavailable
    search = campaign.search if alone else campaign.new_search(unavailable=unavailable)
    chosen = []
    try:
        for alternative in search.ask_batch(count):
            chosen.append((alternative, outlook.reason(search, alternative)))
        if chosen and out is not None:
            draft = campaign.scratch()
            plates.write_plate(draft, out, [draft.begin(*choice) for choice in chosen])
    except BaseException:
        campaign.drop_search()
        raise
    return [campaign.begin(alternative, reason, reserved=alone) for alternative, reason in chosen]
