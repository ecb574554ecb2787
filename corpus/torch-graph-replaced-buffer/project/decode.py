import torch

torch.manual_seed(6)
state = torch.randn(64, 256, device="cuda")
history = torch.zeros(256, 64, 1024, device="cuda")


def step():
    state.copy_(torch.tanh(state * 0.9))
    history[:, :, :256].add_(state)


step()
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    step()

for token in range(10):
    if token == 6:
        history = torch.cat([history, torch.zeros_like(history)])
        torch.cuda.empty_cache()
    graph.replay()
    print(token, state.sum().item())
