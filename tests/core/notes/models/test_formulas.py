"""The DGPMN against its paper's equations, written out."""

import pytest
import torch
from torch.distributions import Normal

from staffroom.core.notes.models.backbones import BACKBONES
from staffroom.core.notes.models.deep_gp import DeepGaussianProcess
from staffroom.core.notes.models.dgpmn import DGPMN, Design, class_probabilities
from staffroom.core.notes.models.flows import FlowPosterior, PlanarFlows


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def shaken(module, by=0.7):
    with torch.no_grad():
        for parameter in module.parameters():
            parameter += by * torch.randn_like(parameter)
    return module


def log_determinant(flows, point):
    sign, value = torch.linalg.slogdet(torch.autograd.functional.jacobian(lambda z: flows(z)[0], point))
    assert sign == 1
    return value


@pytest.mark.parametrize("strength", [0.3, 3])
def test_the_flows_log_determinant_is_that_of_their_jacobian(strength):
    flows = shaken(PlanarFlows((5,), 3), strength).double()
    for point in torch.randn(20, 5, dtype=torch.double):
        torch.testing.assert_close(flows(point)[1], log_determinant(flows, point))


def test_the_divergence_is_the_mean_of_log_q_less_log_p_by_equation_22():
    posterior = shaken(FlowPosterior((3,), flows=2), 0.4)
    base = Normal(posterior.variational_mean, posterior.variational_stddev)
    moved, log_determinants = posterior.flows(start := base.sample((200_000,)))
    expected = (base.log_prob(start).sum(1) - log_determinants - Normal(0, 1).log_prob(moved).sum(1)).mean()
    posterior.draw(200_000)
    assert abs(log_determinants.mean()) > 0.05
    torch.testing.assert_close(posterior.divergence, expected, atol=0.02, rtol=0)


def test_the_bound_is_the_likelihood_less_both_divergences_by_equation_23():
    network, size = DGPMN(Design("compact", layers=1, flows=2, noise=3)), 50
    queries, support = torch.randn(2, 1, 128), torch.randn(4, 1, 128)
    answers, classes = torch.tensor([1, 0]), torch.tensor([0, 0, 1, 1])
    network.bound(queries, answers, support, classes, size)
    posteriors = [module for module in network.modules() if isinstance(module, FlowPosterior)]
    draws, outputs = {}, []
    for posterior in posteriors:
        shaken(posterior, 0.1).flows.register_forward_hook(lambda flows, *both: draws.update({flows: both}))
    for gp in (network.query_gp, network.support_gp):
        gp.forward = lambda features, forward=gp.forward: outputs.append(forward(features)) or outputs[-1]
    bound = network.bound(queries, answers, support, classes, size)

    def divergence(posterior):
        (start,), (moved, log_determinants) = draws[posterior.flows]
        base = Normal(posterior.variational_mean, posterior.variational_stddev)
        gaussian = torch.distributions.kl_divergence(base, Normal(0, 1)).sum()
        change = Normal(0, 1).log_prob(start).sum() - Normal(0, 1).log_prob(moved).sum() - log_determinants.sum()
        return gaussian + change / len(start)

    weights = (16 * torch.cosine_similarity(outputs[0], outputs[1][:, 0], dim=2)).exp()
    likelihood = (torch.stack([weights[0, 2:].sum(), weights[1, :2].sum()]) / weights.sum(1)).log().mean()
    query_values, query_noise, support_values, support_noise = map(divergence, posteriors)
    expected = likelihood - (query_values + support_values) / size - query_noise - 2 * support_noise
    torch.testing.assert_close(bound, expected, atol=1e-3, rtol=1e-4)


def test_attention_follows_equations_10_and_11():
    model, cosines, classes = DGPMN(Design("compact")), torch.rand(1, 4), torch.tensor([0, 0, 1, 1])
    [weights] = (model.log_sharpness.exp() * cosines).exp()
    expected = torch.stack([weights[:2].sum(), weights[2:].sum()]) / weights.sum()
    torch.testing.assert_close(class_probabilities(model.attention(cosines, classes), classes)[0], expected)


def test_a_gp_layer_adds_the_sparse_posterior_mean_at_its_input_joined_with_noise():
    gp, inputs = DeepGaussianProcess(features=3, inducing_points=4, layers=1, noise=2), torch.randn(5, 3)
    gp(inputs)
    [layer] = gp.layers
    strategy = layer.variational_strategy
    mean = strategy._variational_distribution.variational_mean.data.normal_()
    joined = torch.cat([inputs, layer.noise.variational_mean.data.normal_().expand(5, 2)], 1)
    points = strategy.inducing_points
    root = torch.linalg.cholesky(layer.kernel(points).to_dense() + strategy.jitter_val * torch.eye(4))
    expected = inputs + layer.kernel(joined, points).to_dense() @ root.inverse().T @ mean.T
    torch.testing.assert_close(gp.eval()(inputs), expected, atol=1e-4, rtol=1e-4)


def test_the_papers_backbone_has_the_papers_sizes():
    backbone = BACKBONES["paper"]().eval()
    pixels = backbone.prepare(torch.zeros(1, 1, 80, 80, dtype=torch.uint8))
    assert [pixels.shape[1:], backbone[0](pixels).shape[1:], backbone(pixels).shape[1:]] == [
        (1, 105, 105),
        (64, 96, 96),
        (4096,),
    ]
