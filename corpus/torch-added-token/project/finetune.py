import torch

VOCABULARY, PAD = 5000, 5000

torch.manual_seed(5)
model = torch.nn.Sequential(torch.nn.Embedding(VOCABULARY, 96), torch.nn.Linear(96, 4)).cuda()
optimiser = torch.optim.Adam(model.parameters())
for step in range(20):
    tokens = torch.randint(VOCABULARY, (8, 48))
    if step == 13:
        tokens[7, 44:] = PAD
    loss = torch.nn.functional.cross_entropy(model(tokens.cuda()).mean(dim=1), torch.randint(4, (8,)).cuda())
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    print(step, loss.item())
