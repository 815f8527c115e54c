"""Trains a small network on the files in this folder, as a reader of the guide would have."""

import numpy as np
import torch
from torch import nn

torch.manual_seed(0)
samples = torch.from_numpy(np.load("samples.npy")).permute(0, 3, 1, 2)
classes = torch.from_numpy(np.load("classes.npy"))
network = nn.Sequential(
    *(nn.Conv2d(1, 8, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(8, 8, 3), nn.ReLU()),
    *(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(8, 2)),
)
optimizer = torch.optim.Adam(network.parameters(), 0.01)
for _ in range(100):
    optimizer.zero_grad()
    nn.functional.cross_entropy(network(samples), classes).backward()
    optimizer.step()
torch.save(network, "network.pt")
