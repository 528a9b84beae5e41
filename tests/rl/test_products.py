import torch

from pickset.rl.products import offered_products


def test_products_and_their_gradients_are_those_of_plain_torch():
    torch.manual_seed(0)
    states, actions = torch.randn(9, 6, requires_grad=True), torch.randn(7, 5, requires_grad=True)
    ids, slopes = torch.randint(7, (9, 4)), torch.randn(9, 4)
    ours, plain = offered_products(states[:, 1:], actions, ids), (states[:, None, 1:] * actions[ids]).sum(-1)
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(*(torch.autograd.grad(values, (states, actions), slopes) for values in (ours, plain)))
