"""Our quick distribution agrees with sb3-contrib's, and never draws a masked action."""

import pytest
import torch
from sb3_contrib.common.maskable.distributions import MaskableCategoricalDistribution

from marketzoo.training.masked_distribution import MaskedDistribution


def masked(kind, logits, masks):
    distribution = kind(logits.shape[1]).proba_distribution(logits)
    distribution.apply_masking(masks)
    return distribution


def test_it_gives_the_librarys_probabilities():
    torch.manual_seed(0)
    logits, masks = 3 * torch.randn(50, 20), torch.rand(50, 20) < 0.3
    masks[:, 0] = True
    ours, theirs = (
        masked(kind, logits, masks) for kind in (MaskedDistribution, MaskableCategoricalDistribution)
    )
    actions = theirs.sample()
    assert torch.allclose(ours.log_prob(actions), theirs.log_prob(actions), atol=1e-5)
    assert torch.allclose(ours.entropy(), theirs.entropy(), atol=1e-5)
    assert torch.equal(ours.mode(), theirs.mode())


def test_it_draws_each_allowed_action_as_often_as_its_chance():
    torch.manual_seed(0)
    logits, masks = torch.tensor([9.0, 1, 9, 3, 9]).log(), torch.tensor([0, 1, 0, 1, 0])
    drawn = masked(MaskedDistribution, logits.repeat(20_000, 1), masks.repeat(20_000, 1)).sample()
    assert set(drawn.tolist()) == {1, 3}
    assert (drawn == 3).float().mean() == pytest.approx(0.75, abs=0.01)
